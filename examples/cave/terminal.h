/* Keys from a terminal as they are pressed, or else from whatever standard input is. */
#ifndef TERMINAL_H
#define TERMINAL_H

/* The terminal is put back as it was when the program exits. */
void terminal_open(void);

/* Gives the next key, with the arrows as 'w', 'a', 's' and 'd', or EOF. */
int terminal_key(void);

void terminal_clear(void);

#endif

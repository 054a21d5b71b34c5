/* The terminal, through POSIX. */
#define _POSIX_C_SOURCE 200809L

#include "terminal.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <termios.h>
#include <unistd.h>

enum {
    CONTROL_C = 3,
    CONTROL_D = 4,
    ESCAPE = 27
};

static struct termios usual;

static void put_back(void) {
    tcsetattr(STDIN_FILENO, TCSANOW, &usual);
}

void terminal_open(void) {
    if (tcgetattr(STDIN_FILENO, &usual) == 0 && atexit(put_back) == 0) {
        struct termios raw = usual;
        raw.c_lflag &= ~(tcflag_t)(ICANON | ECHO | ISIG);
        tcsetattr(STDIN_FILENO, TCSANOW, &raw);
    }
}

int terminal_key(void) {
    int key = getchar();
    while (isspace(key)) {
        key = getchar();
    }
    if (key == ESCAPE && getchar() == '[') {
        key = getchar();
        return key >= 'A' && key <= 'D' ? "wsda"[key - 'A'] : ESCAPE;
    }
    return key == CONTROL_C || key == CONTROL_D ? EOF : key;
}

void terminal_clear(void) {
    if (isatty(STDOUT_FILENO)) {
        fputs("\033[H\033[J", stdout);
    }
}

/* The syntax tree of a script. It names no world, and running it does not change it. */
#ifndef CAIRN_SCRIPT_TREE_H
#define CAIRN_SCRIPT_TREE_H

#include "base/arena.h"
#include "script/lexer.h"

/* A short cut changes no result, so a build for size does without. */
#ifdef __OPTIMIZE_SIZE__
#define CAIRN_SHORT_CUTS 0
#else
#define CAIRN_SHORT_CUTS 1
#endif

/* A path. Each spelling is in a tree once, so equal words are the same pointer. */
typedef struct cairn_name {
    cairn_bytes spelling; /* As written, without quotes. */
    cairn_bytes word;     /* The first step, unescaped, with a terminator. */
    /* The first step alone, which is the name itself if it has one step, and the other steps. */
    const struct cairn_name *head;
    const struct cairn_name *rest;
    uint32_t number;       /* Below the tree's `name_count`, or CAIRN_COMPUTED_NAME. */
    uint32_t mentioned_in; /* For the parser: the last definition that listed it, from one. */
} cairn_name;

#define CAIRN_COMPUTED_NAME UINT32_MAX

/* Each comment names the member of `as` that the kind uses. Lists are linked by `next`. */
typedef enum cairn_expression_kind {
    CAIRN_EXPRESSION_BOOL,      /* integer */
    CAIRN_EXPRESSION_CHARACTER, /* integer */
    CAIRN_EXPRESSION_SIGNED,    /* integer, in two's complement */
    CAIRN_EXPRESSION_UNSIGNED,  /* integer, too large for an i64 */
    CAIRN_EXPRESSION_REAL,      /* real */
    CAIRN_EXPRESSION_STRING,    /* text */
    CAIRN_EXPRESSION_NAME,      /* name; NULL for `#0`, which is no entity */
    CAIRN_EXPRESSION_ROOTED,    /* name, after `#0.` */
    CAIRN_EXPRESSION_VARIABLE,  /* name, after `$` */
    CAIRN_EXPRESSION_UNARY,     /* first */
    /* first: operands, which combine from left to right. A long chain is thus no deep tree. */
    CAIRN_EXPRESSION_CHAIN,
    CAIRN_EXPRESSION_MEMBER,       /* first: the value, then a NAME */
    CAIRN_EXPRESSION_INDEX,        /* first: the value, then the index or component */
    CAIRN_EXPRESSION_CALL,         /* first: a NAME, VARIABLE or MEMBER, then an OBJECT */
    CAIRN_EXPRESSION_OBJECT,       /* first: elements in braces or parentheses */
    CAIRN_EXPRESSION_COLLECTION,   /* first: elements in brackets */
    CAIRN_EXPRESSION_KEYED,        /* first: the key of an element or case, then its value */
    CAIRN_EXPRESSION_RANGE,        /* first: the start, then the end */
    CAIRN_EXPRESSION_MATCH,        /* first: the input, then KEYED cases */
    CAIRN_EXPRESSION_NEW,          /* statement */
    CAIRN_EXPRESSION_INTERPOLATED, /* first: pieces */
    CAIRN_EXPRESSION_FORMATTED     /* format */
} cairn_expression_kind;

typedef struct cairn_expression cairn_expression;
typedef struct cairn_statement cairn_statement;

/* {value:[[fill]align][+][0][width][.precision][e|E]} in a string. What is left out is zero. */
typedef struct cairn_format {
    const cairn_expression *value;
    const cairn_expression *width;
    const cairn_expression *precision;
    uint8_t fill;
    uint8_t align;
    uint8_t exponent;
    bool plus;
    bool zeroes;
} cairn_format;

struct cairn_expression {
    uint8_t kind;
    uint8_t operation; /* The token of a UNARY, or the ':', '+=' or '*=' of a KEYED. */
    uint8_t joined_by; /* In a CHAIN, the token before each operand but the first. */
    bool names_member; /* An initialiser has a member's name somewhere in it. */
    uint32_t offset;
    cairn_expression *next;
    union {
        uint64_t integer;
        double real;
        const char *text;
        const cairn_name *name;
        const cairn_expression *first;
        const cairn_statement *statement;
        const cairn_format *format;
    } as;
};

/* Each comment says what the kind keeps in the fields of a statement. A reference to an entity is
 * a NAME, ROOTED, VARIABLE or INTERPOLATED expression. */
typedef enum cairn_statement_kind {
    /* subject: the name, if any; object: the kind, if any; bases; value: an OBJECT; body */
    CAIRN_STATEMENT_ENTITY,
    CAIRN_STATEMENT_SINGLETONS,    /* body */
    CAIRN_STATEMENT_PART,          /* subject; object: the target of a pair; value, if any */
    CAIRN_STATEMENT_OVERRIDE,      /* The same, after `auto_override |`. */
    CAIRN_STATEMENT_DEFAULT_VALUE, /* value: an OBJECT. It is the body of `name = 1, 2`. */
    CAIRN_STATEMENT_PAIR_SCOPE,    /* subject, object, body */
    CAIRN_STATEMENT_WITH,          /* others: PARTs; body */
    CAIRN_STATEMENT_ANNOTATION,    /* subject: the keyword; value: a STRING. Its target is next. */
    CAIRN_STATEMENT_MODULE,        /* subject */
    CAIRN_STATEMENT_USING,         /* subject */
    CAIRN_STATEMENT_USING_ALL,     /* subject, before `.*` */
    CAIRN_STATEMENT_CONST,         /* subject: the name; object: the type, if any; value */
    CAIRN_STATEMENT_EXPORT,        /* The same. */
    CAIRN_STATEMENT_PROP,          /* The same. */
    CAIRN_STATEMENT_MUT,           /* The same. */
    /* subject; object: the NAME `this`, then a NAME for each word that the body mentions; body */
    CAIRN_STATEMENT_TEMPLATE,
    /* subject; others: a CONST without a value per parameter; object: the result's type, then the
     * words as above; body: CONSTs; value: the result */
    CAIRN_STATEMENT_FUNCTION,
    CAIRN_STATEMENT_IF,     /* others: BRANCHes */
    CAIRN_STATEMENT_BRANCH, /* value: the condition, or NULL for `else`; body */
    CAIRN_STATEMENT_FOR,    /* subject: a list of variables; value: a RANGE or collection; body */
    CAIRN_STATEMENT_CONTINUE,
    CAIRN_STATEMENT_INCLUDE /* value: a STRING */
} cairn_statement_kind;

struct cairn_statement {
    uint8_t kind;
    bool is_arithmetic; /* It is `Name: {...}` with only numbers, words and operators inside. */
    uint32_t offset;
    cairn_statement *next;
    const cairn_expression *subject;
    const cairn_expression *object;
    const cairn_expression *value;
    const cairn_statement *body;
    union {
        const cairn_expression *bases;
        const cairn_statement *others;
    };
};

typedef struct cairn_tree {
    const cairn_statement *statements;
    uint32_t name_count;
} cairn_tree;

/* Parses a checked source. The tree lives in the arena, and points into the source's text. */
cairn_status cairn_tree_parse(const cairn_source *source, cairn_arena *arena, cairn_tree *tree);

/* The steps of a path that is in no tree. They point into `spelling`, which is not empty. */
cairn_status cairn_path_split(cairn_arena *arena, cairn_bytes spelling, const cairn_name **path,
                              cairn_error *error);

#endif

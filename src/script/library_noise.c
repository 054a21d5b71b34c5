/* Ken Perlin's improved noise (2002), in two dimensions. */
#include "base/maths.h"
#include "script/library.h"

/* These are the permutation and the gradients that the results of Flecs's perlin2 imply. */
static const uint8_t permutation[256] = {
    250, 157, 222, 215, 50,  254, 234, 65,  152, 156, 92,  255, 167, 161, 73,  18,  54,  15,  59,
    116, 23,  168, 32,  162, 165, 164, 194, 129, 163, 190, 239, 166, 42,  61,  108, 249, 17,  89,
    60,  126, 246, 19,  232, 13,  110, 115, 185, 193, 171, 208, 247, 153, 21,  251, 213, 97,  71,
    216, 140, 189, 151, 130, 113, 160, 103, 120, 43,  231, 201, 85,  141, 205, 241, 138, 243, 198,
    11,  131, 72,  99,  178, 80,  159, 74,  154, 182, 78,  192, 230, 102, 49,  128, 244, 158, 98,
    187, 106, 30,  104, 5,   226, 45,  135, 134, 173, 197, 44,  147, 211, 0,   35,  1,   86,  242,
    170, 10,  52,  240, 237, 191, 33,  93,  62,  34,  172, 31,  2,   4,   105, 253, 87,  20,  202,
    70,  57,  196, 79,  94,  24,  235, 199, 107, 150, 200, 112, 225, 47,  219, 137, 133, 12,  81,
    95,  186, 117, 212, 84,  91,  228, 111, 7,   223, 82,  28,  125, 148, 144, 183, 217, 122, 236,
    25,  188, 176, 118, 146, 229, 16,  184, 39,  101, 68,  169, 96,  121, 123, 114, 207, 41,  204,
    9,   90,  124, 83,  195, 180, 142, 58,  145, 37,  143, 155, 100, 56,  214, 69,  38,  227, 206,
    8,   220, 27,  22,  238, 119, 218, 245, 248, 53,  40,  66,  132, 252, 174, 149, 177, 77,  209,
    139, 221, 181, 46,  76,  26,  3,   67,  175, 203, 75,  51,  6,   48,  109, 14,  36,  64,  179,
    29,  210, 233, 55,  136, 224, 88,  63,  127,
};
static const int8_t gradients[8][2] = {{1, 1}, {-1, 1}, {1, -1}, {-1, -1},
                                       {1, 0}, {-1, 0}, {0, 1},  {0, -1}};

/* A coordinate in the lattice, which repeats after 256 cells. */
typedef struct coordinate {
    unsigned cell;
    double within;
} coordinate;

static coordinate locate(double x) {
    double whole = cairn_floor(x);
    return (coordinate){cairn_abs(whole) < 0x1p62 ? (uint8_t)(int64_t)whole : 0U, x - whole};
}

static double corner(coordinate x, coordinate y, unsigned right, unsigned up) {
    unsigned column = permutation[(x.cell + right) % 256];
    const int8_t *gradient = gradients[permutation[(column + y.cell + up) % 256] % 8];
    return (gradient[0] * (x.within - right)) + (gradient[1] * (y.within - up));
}

static double blend(double from, double to, double t) {
    double eased = t * t * t * ((t * ((t * 6) - 15)) + 10);
    return from + (eased * (to - from));
}

double cairn_library_perlin2(double x, double y) {
    coordinate across = locate(x);
    coordinate along = locate(y);
    return blend(blend(corner(across, along, 0, 0), corner(across, along, 1, 0), across.within),
                 blend(corner(across, along, 0, 1), corner(across, along, 1, 1), across.within),
                 along.within);
}

/* Preprocessor tools for cairn/describe.h and cairn/typed.h. A name that ends in an underscore is
 * not for programs. Every variadic macro is given at least one variadic argument, perhaps an empty
 * one, as ISO C requires. */
#ifndef CAIRN_DETAIL_PREPROCESSOR_H
#define CAIRN_DETAIL_PREPROCESSOR_H

#if defined(_MSC_VER) && !defined(__clang__) && (!defined(_MSVC_TRADITIONAL) || _MSVC_TRADITIONAL)
#error "cairn/describe.h needs the conforming preprocessor: compile with /Zc:preprocessor"
#endif

/* NOLINTBEGIN(bugprone-macro-parentheses): the arguments are names and lists. */

/* Each of these expands its arguments before it uses them. */
#define CAIRN_JOIN_(a, b) CAIRN_JOIN_NOW_(a, b)
#define CAIRN_JOIN_NOW_(a, b) a##b
#define CAIRN_QUOTE_(name) CAIRN_QUOTE_NOW_(name)
#define CAIRN_QUOTE_NOW_(name) #name
#define CAIRN_SECOND_(...) CAIRN_SECOND_NOW_(__VA_ARGS__)
#define CAIRN_SECOND_NOW_(first, second, ...) second

#define CAIRN_OPEN_(...) __VA_ARGS__

/* `for_list` if `item` is in parentheses, and otherwise `for_name`. */
#define CAIRN_IF_LIST_(item, for_list, for_name)                                                   \
    CAIRN_SECOND_(CAIRN_LIST_PROBE_ item for_list, for_name, )
#define CAIRN_LIST_PROBE_(...) ,

/* An item is a name, or a list that starts with one. */
#define CAIRN_NAME_(item) CAIRN_IF_LIST_(item, CAIRN_NAME_OF_LIST_, CAIRN_OPEN_)(item)
#define CAIRN_NAME_OF_LIST_(list) CAIRN_FIRST_ list
#define CAIRN_FIRST_(...) CAIRN_FIRST_NOW_(__VA_ARGS__, )
#define CAIRN_FIRST_NOW_(first, ...) first

/* What follows the name in an item, or `otherwise` if the item is only a name. */
#define CAIRN_REST_(item, otherwise)                                                               \
    CAIRN_IF_LIST_(item, CAIRN_REST_OF_LIST_, CAIRN_REST_OF_NAME_)(item, otherwise)
#define CAIRN_REST_OF_LIST_(list, otherwise) CAIRN_AFTER_FIRST_ list
#define CAIRN_REST_OF_NAME_(name, otherwise) otherwise
#define CAIRN_AFTER_FIRST_(first, ...) __VA_ARGS__

/* `f(c, item)` for each of 1 to 64 items. */
#define CAIRN_MAP_(f, c, ...) CAIRN_JOIN_(CAIRN_MAP_, CAIRN_LENGTH_(__VA_ARGS__))(f, c, __VA_ARGS__)
#define CAIRN_LENGTH_(...)                                                                         \
    CAIRN_ITEM_65_(__VA_ARGS__, 64_, 63_, 62_, 61_, 60_, 59_, 58_, 57_, 56_, 55_, 54_, 53_, 52_,   \
                   51_, 50_, 49_, 48_, 47_, 46_, 45_, 44_, 43_, 42_, 41_, 40_, 39_, 38_, 37_, 36_, \
                   35_, 34_, 33_, 32_, 31_, 30_, 29_, 28_, 27_, 26_, 25_, 24_, 23_, 22_, 21_, 20_, \
                   19_, 18_, 17_, 16_, 15_, 14_, 13_, 12_, 11_, 10_, 9_, 8_, 7_, 6_, 5_, 4_, 3_,   \
                   2_, 1_, )
#define CAIRN_ITEM_65_(a1, a2, a3, a4, a5, a6, a7, a8, a9, a10, a11, a12, a13, a14, a15, a16, a17, \
                       a18, a19, a20, a21, a22, a23, a24, a25, a26, a27, a28, a29, a30, a31, a32,  \
                       a33, a34, a35, a36, a37, a38, a39, a40, a41, a42, a43, a44, a45, a46, a47,  \
                       a48, a49, a50, a51, a52, a53, a54, a55, a56, a57, a58, a59, a60, a61, a62,  \
                       a63, a64, item, ...)                                                        \
    item
#define CAIRN_MAP_1_(f, c, item) f(c, item)
#define CAIRN_MAP_2_(f, c, item, ...) f(c, item) CAIRN_MAP_1_(f, c, __VA_ARGS__)
#define CAIRN_MAP_3_(f, c, item, ...) f(c, item) CAIRN_MAP_2_(f, c, __VA_ARGS__)
#define CAIRN_MAP_4_(f, c, item, ...) f(c, item) CAIRN_MAP_3_(f, c, __VA_ARGS__)
#define CAIRN_MAP_5_(f, c, item, ...) f(c, item) CAIRN_MAP_4_(f, c, __VA_ARGS__)
#define CAIRN_MAP_6_(f, c, item, ...) f(c, item) CAIRN_MAP_5_(f, c, __VA_ARGS__)
#define CAIRN_MAP_7_(f, c, item, ...) f(c, item) CAIRN_MAP_6_(f, c, __VA_ARGS__)
#define CAIRN_MAP_8_(f, c, item, ...) f(c, item) CAIRN_MAP_7_(f, c, __VA_ARGS__)
#define CAIRN_MAP_9_(f, c, item, ...) f(c, item) CAIRN_MAP_8_(f, c, __VA_ARGS__)
#define CAIRN_MAP_10_(f, c, item, ...) f(c, item) CAIRN_MAP_9_(f, c, __VA_ARGS__)
#define CAIRN_MAP_11_(f, c, item, ...) f(c, item) CAIRN_MAP_10_(f, c, __VA_ARGS__)
#define CAIRN_MAP_12_(f, c, item, ...) f(c, item) CAIRN_MAP_11_(f, c, __VA_ARGS__)
#define CAIRN_MAP_13_(f, c, item, ...) f(c, item) CAIRN_MAP_12_(f, c, __VA_ARGS__)
#define CAIRN_MAP_14_(f, c, item, ...) f(c, item) CAIRN_MAP_13_(f, c, __VA_ARGS__)
#define CAIRN_MAP_15_(f, c, item, ...) f(c, item) CAIRN_MAP_14_(f, c, __VA_ARGS__)
#define CAIRN_MAP_16_(f, c, item, ...) f(c, item) CAIRN_MAP_15_(f, c, __VA_ARGS__)
#define CAIRN_MAP_17_(f, c, item, ...) f(c, item) CAIRN_MAP_16_(f, c, __VA_ARGS__)
#define CAIRN_MAP_18_(f, c, item, ...) f(c, item) CAIRN_MAP_17_(f, c, __VA_ARGS__)
#define CAIRN_MAP_19_(f, c, item, ...) f(c, item) CAIRN_MAP_18_(f, c, __VA_ARGS__)
#define CAIRN_MAP_20_(f, c, item, ...) f(c, item) CAIRN_MAP_19_(f, c, __VA_ARGS__)
#define CAIRN_MAP_21_(f, c, item, ...) f(c, item) CAIRN_MAP_20_(f, c, __VA_ARGS__)
#define CAIRN_MAP_22_(f, c, item, ...) f(c, item) CAIRN_MAP_21_(f, c, __VA_ARGS__)
#define CAIRN_MAP_23_(f, c, item, ...) f(c, item) CAIRN_MAP_22_(f, c, __VA_ARGS__)
#define CAIRN_MAP_24_(f, c, item, ...) f(c, item) CAIRN_MAP_23_(f, c, __VA_ARGS__)
#define CAIRN_MAP_25_(f, c, item, ...) f(c, item) CAIRN_MAP_24_(f, c, __VA_ARGS__)
#define CAIRN_MAP_26_(f, c, item, ...) f(c, item) CAIRN_MAP_25_(f, c, __VA_ARGS__)
#define CAIRN_MAP_27_(f, c, item, ...) f(c, item) CAIRN_MAP_26_(f, c, __VA_ARGS__)
#define CAIRN_MAP_28_(f, c, item, ...) f(c, item) CAIRN_MAP_27_(f, c, __VA_ARGS__)
#define CAIRN_MAP_29_(f, c, item, ...) f(c, item) CAIRN_MAP_28_(f, c, __VA_ARGS__)
#define CAIRN_MAP_30_(f, c, item, ...) f(c, item) CAIRN_MAP_29_(f, c, __VA_ARGS__)
#define CAIRN_MAP_31_(f, c, item, ...) f(c, item) CAIRN_MAP_30_(f, c, __VA_ARGS__)
#define CAIRN_MAP_32_(f, c, item, ...) f(c, item) CAIRN_MAP_31_(f, c, __VA_ARGS__)
#define CAIRN_MAP_33_(f, c, item, ...) f(c, item) CAIRN_MAP_32_(f, c, __VA_ARGS__)
#define CAIRN_MAP_34_(f, c, item, ...) f(c, item) CAIRN_MAP_33_(f, c, __VA_ARGS__)
#define CAIRN_MAP_35_(f, c, item, ...) f(c, item) CAIRN_MAP_34_(f, c, __VA_ARGS__)
#define CAIRN_MAP_36_(f, c, item, ...) f(c, item) CAIRN_MAP_35_(f, c, __VA_ARGS__)
#define CAIRN_MAP_37_(f, c, item, ...) f(c, item) CAIRN_MAP_36_(f, c, __VA_ARGS__)
#define CAIRN_MAP_38_(f, c, item, ...) f(c, item) CAIRN_MAP_37_(f, c, __VA_ARGS__)
#define CAIRN_MAP_39_(f, c, item, ...) f(c, item) CAIRN_MAP_38_(f, c, __VA_ARGS__)
#define CAIRN_MAP_40_(f, c, item, ...) f(c, item) CAIRN_MAP_39_(f, c, __VA_ARGS__)
#define CAIRN_MAP_41_(f, c, item, ...) f(c, item) CAIRN_MAP_40_(f, c, __VA_ARGS__)
#define CAIRN_MAP_42_(f, c, item, ...) f(c, item) CAIRN_MAP_41_(f, c, __VA_ARGS__)
#define CAIRN_MAP_43_(f, c, item, ...) f(c, item) CAIRN_MAP_42_(f, c, __VA_ARGS__)
#define CAIRN_MAP_44_(f, c, item, ...) f(c, item) CAIRN_MAP_43_(f, c, __VA_ARGS__)
#define CAIRN_MAP_45_(f, c, item, ...) f(c, item) CAIRN_MAP_44_(f, c, __VA_ARGS__)
#define CAIRN_MAP_46_(f, c, item, ...) f(c, item) CAIRN_MAP_45_(f, c, __VA_ARGS__)
#define CAIRN_MAP_47_(f, c, item, ...) f(c, item) CAIRN_MAP_46_(f, c, __VA_ARGS__)
#define CAIRN_MAP_48_(f, c, item, ...) f(c, item) CAIRN_MAP_47_(f, c, __VA_ARGS__)
#define CAIRN_MAP_49_(f, c, item, ...) f(c, item) CAIRN_MAP_48_(f, c, __VA_ARGS__)
#define CAIRN_MAP_50_(f, c, item, ...) f(c, item) CAIRN_MAP_49_(f, c, __VA_ARGS__)
#define CAIRN_MAP_51_(f, c, item, ...) f(c, item) CAIRN_MAP_50_(f, c, __VA_ARGS__)
#define CAIRN_MAP_52_(f, c, item, ...) f(c, item) CAIRN_MAP_51_(f, c, __VA_ARGS__)
#define CAIRN_MAP_53_(f, c, item, ...) f(c, item) CAIRN_MAP_52_(f, c, __VA_ARGS__)
#define CAIRN_MAP_54_(f, c, item, ...) f(c, item) CAIRN_MAP_53_(f, c, __VA_ARGS__)
#define CAIRN_MAP_55_(f, c, item, ...) f(c, item) CAIRN_MAP_54_(f, c, __VA_ARGS__)
#define CAIRN_MAP_56_(f, c, item, ...) f(c, item) CAIRN_MAP_55_(f, c, __VA_ARGS__)
#define CAIRN_MAP_57_(f, c, item, ...) f(c, item) CAIRN_MAP_56_(f, c, __VA_ARGS__)
#define CAIRN_MAP_58_(f, c, item, ...) f(c, item) CAIRN_MAP_57_(f, c, __VA_ARGS__)
#define CAIRN_MAP_59_(f, c, item, ...) f(c, item) CAIRN_MAP_58_(f, c, __VA_ARGS__)
#define CAIRN_MAP_60_(f, c, item, ...) f(c, item) CAIRN_MAP_59_(f, c, __VA_ARGS__)
#define CAIRN_MAP_61_(f, c, item, ...) f(c, item) CAIRN_MAP_60_(f, c, __VA_ARGS__)
#define CAIRN_MAP_62_(f, c, item, ...) f(c, item) CAIRN_MAP_61_(f, c, __VA_ARGS__)
#define CAIRN_MAP_63_(f, c, item, ...) f(c, item) CAIRN_MAP_62_(f, c, __VA_ARGS__)
#define CAIRN_MAP_64_(f, c, item, ...) f(c, item) CAIRN_MAP_63_(f, c, __VA_ARGS__)

/* NOLINTEND(bugprone-macro-parentheses) */

#endif

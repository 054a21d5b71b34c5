/* What the macros of cairn/describe.h expand to.
 *
 * A described type T is known by names that start with its own, so that they follow it into a C++
 * namespace: T_cairn_layout, T_cairn_type for its C type, T_cairn_cast and T_cairn_ref. */
#ifndef CAIRN_DETAIL_DESCRIBE_H
#define CAIRN_DETAIL_DESCRIBE_H

#include "cairn/detail/preprocessor.h"
#include "cairn/layout.h"
#include "cairn/ref.h"

#ifdef __cplusplus
#include <memory>
#include <new>
#include <type_traits>
#include <utility>
#endif

/* NOLINTBEGIN(bugprone-macro-parentheses): the arguments are names, types and lists. */

#ifdef __GNUC__
#define CAIRN_STATIC_ __attribute__((unused)) static const
#else
#define CAIRN_STATIC_ static const
#endif

#define CAIRN_SUFFIXED_(item, suffix) CAIRN_JOIN_(CAIRN_NAME_(item), _cairn_##suffix)
#define CAIRN_C_TYPE_(item) CAIRN_SUFFIXED_(item, type)
#define CAIRN_LAYOUT_(item) (&CAIRN_SUFFIXED_(item, layout))
#define CAIRN_LENGTH_OF_(array) (sizeof(array) / sizeof((array)[0]))
#define CAIRN_NOTHING_(...)

/* ---- What differs between the languages ---- */

#ifdef __cplusplus

/* C++17 has no designated initialisers, but `.field = value` after a variable is an assignment. */
#define CAIRN_INITIALISER_(Type, ...)                                                              \
    CAIRN_ASSIGN_(Type, __VA_ARGS__, , , , , , , , , , , , , , , , , , , , , )
#define CAIRN_ASSIGN_(Type, a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p, q, r, s, t, more, ...) \
    []() noexcept {                                                                                \
        static_assert(sizeof #more == 1, "there are too many options");                            \
        Type made_{};                                                                              \
        (void)(made_ a), (void)(made_ b), (void)(made_ c), (void)(made_ d), (void)(made_ e);       \
        (void)(made_ f), (void)(made_ g), (void)(made_ h), (void)(made_ i), (void)(made_ j);       \
        (void)(made_ k), (void)(made_ l), (void)(made_ m), (void)(made_ n), (void)(made_ o);       \
        (void)(made_ p), (void)(made_ q), (void)(made_ r), (void)(made_ s), (void)(made_ t);       \
        return made_;                                                                              \
    }()

#define CAIRN_STATIC_VALUE_(Type, ...)                                                             \
    ([]() noexcept {                                                                               \
        static const Type value_ = __VA_ARGS__;                                                    \
        return &value_;                                                                            \
    }())

#define CAIRN_ALIGNMENT_(Type) alignof(Type)
#define CAIRN_ASSERT_(condition, message) static_assert(condition, message)
#define CAIRN_MEMBER_IS_(Owner, member, Type, bounds)                                              \
    (std::is_same<decltype(Owner::member), Type bounds>::value)
#define CAIRN_SAME_TYPE_(A, B) (std::is_same<A, B>::value)
#define CAIRN_ENUM_TYPE_(Name, Base) enum Name : Base
#define CAIRN_OWN_HOOKS_(Type) .hooks = cairn_hooks_of_<Type>(),

template <typename Type> struct cairn_lifetime_ {
    static void construct(void *, void *value) noexcept {
        new (value) Type();
    }

    static void destroy(void *, void *value) noexcept {
        static_cast<Type *>(value)->~Type();
    }

    static bool copy(void *, void *to, const void *from) noexcept {
#if defined(__cpp_exceptions) || defined(_CPPUNWIND)
        try {
            new (to) Type(*static_cast<const Type *>(from));
        } catch (...) {
            return false;
        }
#else
        new (to) Type(*static_cast<const Type *>(from));
#endif
        return true;
    }

    static void move(void *context, void *to, void *from) noexcept {
        new (to) Type(std::move(*static_cast<Type *>(from)));
        destroy(context, from);
    }

    /* A function is chosen by overloading, so that one which is not chosen need not compile. */
    static constexpr void take_copy(cairn_hooks &made, std::true_type) {
        made.copy = copy;
    }

    static constexpr void take_copy(cairn_hooks &, std::false_type) {
    }

    static constexpr bool is_plain = std::is_trivially_copyable<Type>::value;
    static constexpr bool needs_construct =
        !is_plain || (std::is_default_constructible<Type>::value &&
                      !std::is_trivially_default_constructible<Type>::value);

    static constexpr cairn_hooks make() noexcept {
        cairn_hooks made = CAIRN_DEFAULTS(cairn_hooks);
        made.construct = construct;
        if (!is_plain) {
            made.destroy = destroy;
            made.move = move;
            take_copy(made, std::is_copy_constructible<Type>());
        }
        return made;
    }

    static const cairn_hooks hooks;
};

template <typename Type> const cairn_hooks cairn_lifetime_<Type>::hooks = make();

template <typename Type> constexpr const cairn_hooks *cairn_hooks_of_(std::true_type) noexcept {
    return &cairn_lifetime_<Type>::hooks;
}

template <typename Type> constexpr const cairn_hooks *cairn_hooks_of_(std::false_type) noexcept {
    return nullptr;
}

template <typename Type> constexpr const cairn_hooks *cairn_hooks_of_() noexcept {
    return cairn_hooks_of_<Type>(
        std::integral_constant<bool, cairn_lifetime_<Type>::needs_construct>());
}

#else

#define CAIRN_INITIALISER_(Type, ...)                                                              \
    { __VA_ARGS__ }
#define CAIRN_STATIC_VALUE_(Type, ...) ((const Type[1]){__VA_ARGS__})
#define CAIRN_ALIGNMENT_(Type) _Alignof(Type)
#define CAIRN_ASSERT_(condition, message) _Static_assert(condition, message)
#define CAIRN_MEMBER_IS_(Owner, member, Type, bounds)                                              \
    _Generic(&((Owner *)0)->member, Type(*) bounds : 1, default : 0)
#define CAIRN_SAME_TYPE_(A, B) _Generic((A *)0, B * : 1, default : 0)
#define CAIRN_ENUM_TYPE_(Name, Base)                                                               \
    typedef Base Name;                                                                             \
    enum
#define CAIRN_OWN_HOOKS_(Type)

#endif

/* A class with a std::unique_ptr in it is not of standard layout. Every compiler's offsetof takes
 * it all the same, and refuses what it cannot do: a member of a virtual base. */
#if defined(__cplusplus) && defined(__GNUC__)
#define CAIRN_BEGIN_OFFSETS_                                                                       \
    _Pragma("GCC diagnostic push") _Pragma("GCC diagnostic ignored \"-Winvalid-offsetof\"")
#define CAIRN_END_OFFSETS_ _Pragma("GCC diagnostic pop")
#else
#define CAIRN_BEGIN_OFFSETS_
#define CAIRN_END_OFFSETS_
#endif

/* ---- Any type ---- */

/* `Cast` is a type to which a value of this one can be cast, and as little else as possible. */
#define CAIRN_INTRODUCE_(head, Type, Cast)                                                         \
    typedef Type CAIRN_C_TYPE_(head);                                                              \
    typedef Cast CAIRN_SUFFIXED_(head, cast);                                                      \
    typedef struct CAIRN_SUFFIXED_(head, ref) {                                                    \
        cairn_ref ref;                                                                             \
    } CAIRN_SUFFIXED_(head, ref);

/* The fields come before the head's options, which in C++ may overrule them. */
#define CAIRN_DEFINE_(head, ...)                                                                   \
    CAIRN_STATIC_ cairn_layout CAIRN_SUFFIXED_(head, layout) =                                     \
        CAIRN_INITIALISER_(cairn_layout, CAIRN_LAYOUT_SIZES, __VA_ARGS__,                          \
                           .path = CAIRN_REST_(head, CAIRN_QUOTE_(CAIRN_NAME_(head))))

#define CAIRN_DEFINE_SIZED_(head, ...)                                                             \
    CAIRN_DEFINE_(head, .size = sizeof(CAIRN_C_TYPE_(head)),                                       \
                  .alignment = CAIRN_ALIGNMENT_(CAIRN_C_TYPE_(head)), __VA_ARGS__)

#define CAIRN_DESCRIBE_(head, ...)                                                                 \
    CAIRN_INTRODUCE_(head, CAIRN_NAME_(head), CAIRN_NAME_(head))                                   \
    CAIRN_DEFINE_SIZED_(head, __VA_ARGS__)

#define CAIRN_DECLARE_(head, ...)                                                                  \
    typedef struct CAIRN_NAME_(head) {                                                             \
        __VA_ARGS__                                                                                \
    } CAIRN_NAME_(head);

#define CAIRN_PRIMITIVE_(name, Type, of_kind)                                                      \
    typedef Type CAIRN_C_TYPE_(name);                                                              \
    CAIRN_DEFINE_SIZED_((name, NULL), .kind = CAIRN_KIND_##of_kind)

#define CAIRN_ENTRY_(head) CAIRN_JOIN_(CAIRN_NAME_(head), _entry)
#define CAIRN_ITEMS_(Item)                                                                         \
    Item *items;                                                                                   \
    uint32_t count;                                                                                \
    uint32_t capacity;

/* ---- Members: (type, name, options...), where a type is a name or (name, count) ---- */

#define CAIRN_BOUNDS_(type) CAIRN_IF_LIST_(type, CAIRN_BOUNDS_OF_LIST_, CAIRN_NOTHING_)(type)
#define CAIRN_BOUNDS_OF_LIST_(type) [CAIRN_AFTER_FIRST_ type]

/* `f(Owner, type, name, options...)` for each member. */
#define CAIRN_MEMBERS_(f, head, ...) CAIRN_MAP_(CAIRN_MEMBER_, (f, CAIRN_NAME_(head)), __VA_ARGS__)
#define CAIRN_MEMBER_(context, member) CAIRN_CALL_(CAIRN_OPEN_ context, CAIRN_OPEN_ member, )
#define CAIRN_CALL_(...) CAIRN_CALL_NOW_(__VA_ARGS__)
#define CAIRN_CALL_NOW_(f, ...) f(__VA_ARGS__)

#define CAIRN_DECLARE_MEMBER_(Owner, type, member, ...)                                            \
    CAIRN_C_TYPE_(type) member CAIRN_BOUNDS_(type);

#define CAIRN_NUMBER_MEMBER_(Owner, type, member, ...) Owner##_##member,

#define CAIRN_CHECK_MEMBER_(Owner, type, member, ...)                                              \
    CAIRN_ASSERT_(CAIRN_MEMBER_IS_(Owner, member, CAIRN_C_TYPE_(type), CAIRN_BOUNDS_(type)) ||     \
                      (CAIRN_SAME_TYPE_(CAIRN_C_TYPE_(type), const char *) &&                      \
                       CAIRN_MEMBER_IS_(Owner, member, char *, CAIRN_BOUNDS_(type))),              \
                  "the member " #member " of " #Owner " is not of the type " #type);

#define CAIRN_LIST_MEMBER_(Owner, type, member, ...)                                               \
    CAIRN_INITIALISER_(cairn_member, .name = #member, .layout = CAIRN_LAYOUT_(type),               \
                       .offset = offsetof(Owner, member), .count = CAIRN_REST_(type, 0),           \
                       __VA_ARGS__),

#define CAIRN_LIST_MEMBERS_(head, ...)                                                             \
    CAIRN_BEGIN_OFFSETS_                                                                           \
    CAIRN_STATIC_ cairn_member CAIRN_SUFFIXED_(head, members)[] = {                                \
        CAIRN_MEMBERS_(CAIRN_LIST_MEMBER_, head, __VA_ARGS__)};                                    \
    CAIRN_END_OFFSETS_

#define CAIRN_MEMBER_FIELDS_(head, of_kind)                                                        \
    .kind = of_kind, .members = CAIRN_SUFFIXED_(head, members),                                    \
    .member_count = CAIRN_LENGTH_OF_(CAIRN_SUFFIXED_(head, members))

/* ---- Constants: a name, or (name, value) ---- */

#define CAIRN_ENUMERATOR_(Owner, item) CAIRN_JOIN_(Owner, CAIRN_JOIN_(_, CAIRN_NAME_(item)))
#define CAIRN_DECLARE_VALUED_(Owner, item) CAIRN_ENUMERATOR_(Owner, item) = CAIRN_AFTER_FIRST_ item,

#define CAIRN_DECLARE_CONSTANT_(Owner, item)                                                       \
    CAIRN_IF_LIST_(item, CAIRN_DECLARE_VALUED_, CAIRN_DECLARE_NEXT_NUMBER_)(Owner, item)
#define CAIRN_DECLARE_NEXT_NUMBER_(Owner, item) CAIRN_ENUMERATOR_(Owner, item),

/* An extra enumerator, being one more than the last, tells what that was. */
#define CAIRN_DECLARE_FLAG_(Owner, item)                                                           \
    CAIRN_IF_LIST_(item, CAIRN_DECLARE_VALUED_, CAIRN_DECLARE_NEXT_BIT_)(Owner, item)
#define CAIRN_DECLARE_NEXT_BIT_(Owner, item)                                                       \
    Owner##_cairn_before_##item, Owner##_##item = CAIRN_BIT_ABOVE_(Owner##_cairn_before_##item - 1),
#define CAIRN_BIT_ABOVE_(last) ((last) > 0 ? (last)*2 : 1)

#define CAIRN_LIST_DECLARED_(Owner, item)                                                          \
    {CAIRN_QUOTE_(CAIRN_NAME_(item)), (int64_t)CAIRN_ENUMERATOR_(Owner, item)},

#define CAIRN_LIST_EXISTING_(Owner, item)                                                          \
    {CAIRN_QUOTE_(CAIRN_NAME_(item)), (int64_t)(CAIRN_REST_(item, CAIRN_SCOPED_(Owner, item)))},

#ifdef __cplusplus
#define CAIRN_SCOPED_(Owner, name) Owner::name
#else
#define CAIRN_SCOPED_(Owner, name) name
#endif

/* A cast to double takes any number, and neither a pointer nor a struct. */
#define CAIRN_DESCRIBE_CONSTANTS_(head, of_kind, integer, list, ...)                               \
    CAIRN_ASSERT_(sizeof(CAIRN_NAME_(head)) == sizeof(CAIRN_C_TYPE_(integer)),                     \
                  CAIRN_QUOTE_(CAIRN_NAME_(head)) " is not of the size of " #integer);             \
    CAIRN_STATIC_ cairn_constant CAIRN_SUFFIXED_(head, constants)[] = {                            \
        CAIRN_MAP_(list, CAIRN_NAME_(head), __VA_ARGS__)};                                         \
    CAIRN_INTRODUCE_(head, CAIRN_NAME_(head), double)                                              \
    CAIRN_DEFINE_SIZED_(head, .kind = of_kind, .base = CAIRN_BASE_##integer##_,                    \
                        .constants = CAIRN_SUFFIXED_(head, constants),                             \
                        .constant_count = CAIRN_LENGTH_OF_(CAIRN_SUFFIXED_(head, constants)))

#define CAIRN_BASE_u8_ CAIRN_KIND_U8
#define CAIRN_BASE_u16_ CAIRN_KIND_U16
#define CAIRN_BASE_u32_ CAIRN_KIND_U32
#define CAIRN_BASE_u64_ CAIRN_KIND_U64
#define CAIRN_BASE_i8_ CAIRN_KIND_I8
#define CAIRN_BASE_i16_ CAIRN_KIND_I16
#define CAIRN_BASE_i32_ CAIRN_KIND_I32
#define CAIRN_BASE_i64_ CAIRN_KIND_I64

/* NOLINTEND(bugprone-macro-parentheses) */

#endif

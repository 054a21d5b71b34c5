/* Flecs reflection for a C++17 struct with std::string, std::vector, std::array, std::optional and
 * enum members, nested in any way. docs/flecs.md is the manual.
 *
 *     cairn::reflect<Inventory>(world)
 *         .member(&Inventory::owner, "owner")
 *         .member(&Inventory::slots, "slots").range(0, 40);
 *
 * It is ordinary Flecs reflection, so Flecs's JSON, scripts and explorer use it too. A type that
 * has reflection already keeps it. Reflect a struct before those that hold it. */
#ifndef CAIRN_FLECS_HPP
#define CAIRN_FLECS_HPP

#include "cairn/flecs.h"

#include <flecs.h>

#include <array>
#include <optional>
#include <string>
#include <type_traits>
#include <vector>

namespace cairn {

template <typename T> flecs::entity_t reflected_type(flecs::world &world);

namespace detail {

/* Any other type is described by the program, or is one of Flecs's primitives. */
template <typename T, typename = void> struct reflection {
    static void describe(flecs::world & /*world*/, flecs::entity_t /*type*/) {
    }
};

/* Flecs finds the constants from 0 to 126 by itself, unless that is turned off. */
template <typename T> struct reflection<T, std::enable_if_t<std::is_enum_v<T>>> {
    static void describe(flecs::world &world, flecs::entity_t type) {
        world.entity(type).set(flecs::Enum{reflected_type<std::underlying_type_t<T>>(world)});
    }
};

template <> struct reflection<std::string> {
    /* Flecs's strings end at the first NUL, and the rest must not be lost in silence. */
    static int write(const flecs::serializer *out, const std::string *value) {
        const char *text = value->c_str();
        return value->find('\0') == std::string::npos ? out->value(flecs::String, &text) : -1;
    }

    static void describe(flecs::world &world, flecs::entity_t /*type*/) {
        flecs::opaque<std::string>(world)
            .as_type(flecs::String)
            .serialize(write)
            .assign_string([](std::string *value, const char *text) { *value = text ? text : ""; })
            .assign_null([](std::string *value) { value->clear(); });
    }
};

template <typename Items> int write_items(const flecs::serializer *out, const Items *items) {
    for (const auto &item : *items) {
        if (out->value(item) != 0) {
            return -1;
        }
    }
    return 0;
}

template <typename T, typename Allocator> struct reflection<std::vector<T, Allocator>> {
    static_assert(!std::is_same_v<T, bool>,
                  "the elements of std::vector<bool> have no address: use std::vector<uint8_t>");
    using Items = std::vector<T, Allocator>;

    static void describe(flecs::world &world, flecs::entity_t /*type*/) {
        flecs::entity_t shape = world.vector(reflected_type<T>(world));
        flecs::opaque<Items, T>(world)
            .as_type(shape)
            .serialize(write_items<Items>)
            .count([](const Items *items) { return items->size(); })
            .resize([](Items *items, size_t count) { items->resize(count); })
            .ensure_element([](Items *items, size_t index) {
                if (index >= items->size()) {
                    items->resize(index + 1);
                }
                return &(*items)[index];
            });
    }
};

template <typename T, size_t Count> struct reflection<std::array<T, Count>> {
    using Items = std::array<T, Count>;

    static void describe(flecs::world &world, flecs::entity_t /*type*/) {
        flecs::entity_t shape = world.array(reflected_type<T>(world), Count);
        flecs::opaque<Items, T>(world)
            .as_type(shape)
            .serialize(write_items<Items>)
            .count([](const Items * /*items*/) { return Count; })
            .ensure_element([](Items *items, size_t index) {
                return index < Count ? &(*items)[index] : nullptr;
            });
    }
};

/* Flecs has no option, and so sees a vector of at most one element. */
template <typename T> struct reflection<std::optional<T>> {
    using Option = std::optional<T>;

    static T *ensure(Option *value, size_t index) {
        if (index != 0) {
            return nullptr;
        }
        return value->has_value() ? &**value : &value->emplace();
    }

    static void resize(Option *value, size_t count) {
        if (count == 0) {
            value->reset();
        } else {
            ensure(value, 0);
        }
    }

    static void describe(flecs::world &world, flecs::entity_t type) {
        flecs::entity_t shape = world.vector(reflected_type<T>(world));
        flecs::opaque<Option, T>(world)
            .as_type(shape)
            .serialize([](const flecs::serializer *out, const Option *value) {
                return value->has_value() ? out->value(**value) : 0;
            })
            .count([](const Option *value) -> size_t { return value->has_value(); })
            .resize(resize)
            .ensure_element(ensure);
        world.entity(type).add(world.entity("." CAIRN_FLECS_OPTIONAL, ".", "."));
    }
};

} // namespace detail

/* The type's component, with reflection if this header knows the type. Flecs's own `member` takes
 * it. */
template <typename T> flecs::entity_t reflected_type(flecs::world &world) {
    flecs::entity type = world.component<T>();
    if (!type.has<flecs::Type>()) {
        detail::reflection<T>::describe(world, type);
    }
    return type;
}

/* Adds members to the reflection of the struct T. One that is left out is never saved. */
template <typename T> class reflect {
  public:
    explicit reflect(flecs::world &world) : world_(world), type_(world.component<T>()) {
    }

    /* It may be a C array, or a member of a base. `unit` is such as flecs::units::length::Meters.
     */
    template <typename Member, typename Owner>
    reflect &member(Member Owner::*pointer, const char *name, flecs::entity_t unit = 0) {
        static_assert(std::rank_v<Member> <= 1, "nest std::array for more dimensions");
        flecs::entity_t type = reflected_type<std::remove_extent_t<Member>>(world_);
        type_.member(type, unit, name, static_cast<int32_t>(std::extent_v<Member>),
                     offset_of<Member>(pointer));
        return *this;
    }

    /* For a bare handle, which C++ cannot tell from an integer. */
    template <typename Owner>
    reflect &reference(flecs::entity_t Owner::*pointer, const char *name) {
        type_.member(flecs::Entity, name, 0, offset_of<flecs::entity_t>(pointer));
        return *this;
    }

    /* Of the last member. A save refuses a value outside it. */
    reflect &range(double min, double max) {
        type_.range(min, max);
        return *this;
    }

    flecs::entity_t id() const {
        return type_;
    }

  private:
    template <typename Member> static size_t offset_of(Member T::*pointer) {
        alignas(T) static const char room[sizeof(T)] = {};
        const Member *place = &(reinterpret_cast<const T *>(room)->*pointer);
        return static_cast<size_t>(reinterpret_cast<const char *>(place) - room);
    }

    flecs::world &world_;
    flecs::untyped_component type_;
};

} // namespace cairn

#endif

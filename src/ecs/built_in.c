/* The entities that every world starts with. Those under `flecs` have the paths that Flecs gives
 * them, so that its scripts run unchanged. */
#include "ecs/built_in.h"

#include "ecs/entity.h"
#include "ecs/hierarchy.h"
#include "ecs/ids.h"
#include "ecs/rng.h"
#include "ecs/row.h"
#include "ecs/store.h"

/* Each list of names is separated by spaces. */

/* In the order of their CAIRN_* constants. */
static const char core_constants[] = "Prefab IsA SlotOf Disabled Module OrderedChildren Exclusive "
                                     "Symmetric With PairIsTag OnInstantiate Override Inherit "
                                     "DontInherit";
static const char sync_constants[] = "Merge KeepBoth LastWriter Counter AddWins Text "
                                     "Sync Synced LatestOnly Ephemeral Local";
static const char storage_constants[] = "Sparse DontFragment Acyclic OnDelete OnDeleteTarget "
                                        "Remove Delete Panic *";

/* Siblings that are all plain entities, or all types of one primitive kind. */
static const struct group {
    const char *parent;
    cairn_kind kind;
    const char *names;
} groups[] = {
    {"flecs.core", CAIRN_KIND_NONE,
     "Name Symbol Alias Identifier Component ChildOf Parent DependsOn Flag Query Observer World "
     "NotQueryable Empty constant OnAdd OnRemove OnSet OnTableCreate OnTableDelete "
     "CanToggle Final Inheritable "
     "OneOf Reflexive Relationship Singleton Target Trait Transitive Traversable"},
    {"flecs.pipeline", CAIRN_KIND_NONE,
     "Pipeline Phase OnStart PreFrame OnLoad PostLoad PreUpdate OnUpdate OnValidate PostUpdate "
     "PreStore OnStore PostFrame"},
    {"flecs.system", CAIRN_KIND_NONE, "System TickSource"},
    {"flecs.timer", CAIRN_KIND_NONE, "Timer RateFilter"},
    {"flecs.doc", CAIRN_KIND_NONE, "Brief Detail Link Color Uuid"},
    {"flecs.script", CAIRN_KIND_NONE, "ConstVar core math"},

    {"flecs.meta", CAIRN_KIND_NONE,
     "type primitive struct member member_ranges enum bitmask constants array vector map opaque "
     "value unit unit_prefix quantity"},
    {"flecs.meta", CAIRN_KIND_ANY, "value"},
    {"flecs.meta", CAIRN_KIND_BOOL, "bool"},
    {"flecs.meta", CAIRN_KIND_CHAR, "char"},
    {"flecs.meta", CAIRN_KIND_BYTE, "byte"},
    {"flecs.meta", CAIRN_KIND_U8, "u8"},
    {"flecs.meta", CAIRN_KIND_U16, "u16"},
    {"flecs.meta", CAIRN_KIND_U32, "u32"},
    {"flecs.meta", CAIRN_KIND_U64, "u64"},
    {"flecs.meta", CAIRN_KIND_UPTR, "uptr"},
    {"flecs.meta", CAIRN_KIND_I8, "i8"},
    {"flecs.meta", CAIRN_KIND_I16, "i16"},
    {"flecs.meta", CAIRN_KIND_I32, "i32"},
    {"flecs.meta", CAIRN_KIND_I64, "i64"},
    {"flecs.meta", CAIRN_KIND_IPTR, "iptr"},
    {"flecs.meta", CAIRN_KIND_F16, "f16"},
    {"flecs.meta", CAIRN_KIND_BF16, "bf16"},
    {"flecs.meta", CAIRN_KIND_F32, "f32"},
    {"flecs.meta", CAIRN_KIND_F64, "f64"},
    {"flecs.meta", CAIRN_KIND_STRING, "string"},
    {"flecs.meta", CAIRN_KIND_ENTITY, "entity"},
    {"flecs.meta", CAIRN_KIND_ID, "id"},
    {"flecs.meta.TypeKind", CAIRN_KIND_NONE,
     "PrimitiveType BitmaskType EnumType StructType ArrayType VectorType OpaqueType MapType "
     "ValueType"},
    {"flecs.meta.PrimitiveKind", CAIRN_KIND_NONE,
     "Bool Char Byte U8 U16 U32 U64 I8 I16 I32 I64 F32 F64 UPtr IPtr String Entity Id"},

    {"flecs.units.prefixes", CAIRN_KIND_NONE,
     "Yocto Zepto Atto Femto Pico Nano Micro Milli Centi Deci Deca Hecto Kilo Mega Giga Tera Peta "
     "Exa Zetta Yotta Kibi Mebi Gibi Tebi Pebi Exbi Zebi Yobi"},
    {"flecs.units", CAIRN_KIND_F32, "Percentage Bel DeciBel Acceleration"},
    {"flecs.units.Amount", CAIRN_KIND_F32, "Mole"},
    {"flecs.units.Angle", CAIRN_KIND_F32, "Radians Degrees"},
    {"flecs.units.Color", CAIRN_KIND_NONE, "Rgb Hsl"},
    {"flecs.units.Color", CAIRN_KIND_STRING, "Css"},
    {"flecs.units.Data", CAIRN_KIND_U64,
     "Bits KiloBits MegaBits GigaBits Bytes KiloBytes MegaBytes GigaBytes KibiBytes MebiBytes "
     "GibiBytes"},
    {"flecs.units.DataRate", CAIRN_KIND_U64,
     "BitsPerSecond KiloBitsPerSecond MegaBitsPerSecond GigaBitsPerSecond BytesPerSecond "
     "KiloBytesPerSecond MegaBytesPerSecond GigaBytesPerSecond"},
    {"flecs.units.Duration", CAIRN_KIND_F32,
     "PicoSeconds NanoSeconds MicroSeconds MilliSeconds Seconds"},
    {"flecs.units.Duration", CAIRN_KIND_U32, "Minutes Hours Days"},
    {"flecs.units.ElectricCurrent", CAIRN_KIND_F32, "Ampere"},
    {"flecs.units.Force", CAIRN_KIND_F32, "Newton"},
    {"flecs.units.Frequency", CAIRN_KIND_F32, "Hertz KiloHertz MegaHertz GigaHertz"},
    {"flecs.units.Length", CAIRN_KIND_F32,
     "Meters PicoMeters NanoMeters MicroMeters MilliMeters CentiMeters KiloMeters Miles Pixels"},
    {"flecs.units.LuminousIntensity", CAIRN_KIND_F32, "Candela"},
    {"flecs.units.Mass", CAIRN_KIND_F32, "Grams KiloGrams"},
    {"flecs.units.Pressure", CAIRN_KIND_F32, "Pascal Bar"},
    {"flecs.units.Speed", CAIRN_KIND_F32,
     "MetersPerSecond KiloMetersPerSecond KiloMetersPerHour MilesPerHour"},
    {"flecs.units.Temperature", CAIRN_KIND_F32, "Kelvin Celsius Fahrenheit"},
    {"flecs.units.Time", CAIRN_KIND_U32, "Date"},
    {"flecs.units.Uri", CAIRN_KIND_STRING, "Hyperlink Image File"},

    {"sync", CAIRN_KIND_NONE,
     "Id ImpliedOrder CanRead CanWrite CanAdmin WritableBy ValidatedBy Authority"},
    {"sync", CAIRN_KIND_U32, "AdminRank"},
    {"sync", CAIRN_KIND_BYTES, "Bytes Conflicts"},
    {"sync", CAIRN_KIND_BLOB, "Blob"},
};

#define STRUCT_OF(items)                                                                           \
    {                                                                                              \
        CAIRN_LAYOUT_SIZES, .kind = CAIRN_KIND_STRUCT, .members = (items),                         \
                            .member_count = CAIRN_COUNT(items)                                     \
    }

static const cairn_member translation_members[] = {{.name = "factor", .kind = CAIRN_KIND_I32},
                                                   {.name = "power", .kind = CAIRN_KIND_I32}};
static const cairn_member range_members[] = {{.name = "min", .kind = CAIRN_KIND_F64},
                                             {.name = "max", .kind = CAIRN_KIND_F64}};
static const cairn_layout translation = STRUCT_OF(translation_members);
static const cairn_layout range = STRUCT_OF(range_members);

/* The members go up to the first without a name. */
static const struct structure {
    const char *path;
    cairn_member members[6];
} structures[] = {
    {"flecs.doc.Description", {{.name = "value", .kind = CAIRN_KIND_STRING}}},
    {"flecs.core.DefaultChildComponent", {{.name = "component", .kind = CAIRN_KIND_ENTITY}}},
    {"flecs.meta.unit",
     {{.name = "symbol", .kind = CAIRN_KIND_STRING},
      {.name = "prefix", .kind = CAIRN_KIND_ENTITY},
      {.name = "base", .kind = CAIRN_KIND_ENTITY},
      {.name = "over", .kind = CAIRN_KIND_ENTITY},
      {.name = "translation", .layout = &translation}}},
    {"flecs.meta.unit_prefix",
     {{.name = "symbol", .kind = CAIRN_KIND_STRING},
      {.name = "translation", .layout = &translation}}},
    {"flecs.meta.member_ranges",
     {{.name = "value", .layout = &range},
      {.name = "warning", .layout = &range},
      {.name = "error", .layout = &range}}},
};

/* Siblings that all have one part, whose target is under flecs.core. */
static const struct trait {
    const char *parent;
    const char *names;
    uint32_t first;
    const char *target;
} traits[] = {
    {"flecs", "core meta doc script units pipeline system timer", CAIRN_MODULE, NULL},
    {"flecs.script", "core math", CAIRN_MODULE, NULL},
    {"flecs.units", "prefixes", CAIRN_MODULE, NULL},
    {"flecs.core", "OnInstantiate SlotOf ChildOf OnDelete OnDeleteTarget OneOf", CAIRN_EXCLUSIVE,
     NULL},
    {"flecs.core", "IsA SlotOf With ChildOf DependsOn Flag", CAIRN_PAIR_IS_TAG, NULL},
    {"flecs.core", "Prefab Exclusive ChildOf OnDelete DontFragment Component Parent Identifier",
     CAIRN_ON_INSTANTIATE, "DontInherit"},
    {"flecs.doc", "Description", CAIRN_ON_INSTANTIATE, "DontInherit"},
    {"flecs.core", "IsA ChildOf DependsOn", CAIRN_ACYCLIC, NULL},
    {"flecs.core", "DontFragment", CAIRN_WITH, "Sparse"},
    {"flecs.core", "Transitive", CAIRN_WITH, "Traversable"},
    {"flecs.core", "Traversable", CAIRN_WITH, "Acyclic"},
    {"sync", "Local Conflicts WritableBy ValidatedBy Authority AdminRank", CAIRN_ON_INSTANTIATE,
     "DontInherit"},
    {"sync", "CanRead CanWrite CanAdmin", CAIRN_ON_INSTANTIATE, "Inherit"},
    {"sync", "Merge Sync", CAIRN_EXCLUSIVE, NULL},
    {"sync", "Merge Sync CanRead CanWrite CanAdmin WritableBy ValidatedBy Authority",
     CAIRN_PAIR_IS_TAG, NULL},
};

/* Takes the first name off a list. It is empty after the last. */
static cairn_bytes take_name(const char **names) {
    cairn_bytes name = cairn_bytes_at(*names, 0);
    while (name.data[name.size] && name.data[name.size] != ' ') {
        name.size++;
    }
    *names += name.size + (name.data[name.size] == ' ');
    return name;
}

static cairn_status ensure_path(cairn_world *world, const char *path, uint32_t *entity) {
    return cairn_spawn_path(world, path, CAIRN_ORIGIN_BUILT_IN, entity);
}

/* The constants take the first indexes, and get their places once their parents exist. */
static cairn_status reserve_constants(cairn_world *world) {
    for (uint32_t entity = 0; entity < CAIRN_WILDCARD;) {
        cairn_id id;
        CAIRN_TRY(cairn_ids_next(world, &id));
        cairn_spawn_desc desc = {.id = &id, .origin = CAIRN_ORIGIN_BUILT_IN};
        CAIRN_TRY(cairn_spawn(world, &desc, &entity));
    }
    world->ids.counter = 0;
    CAIRN_TRY(cairn_store_reserve_below(world, CAIRN_FIRST_AUTOMATIC_INDEX));
    cairn_store_extend(world, CAIRN_FIRST_AUTOMATIC_INDEX);
    return CAIRN_OK;
}

static cairn_status place_constants(cairn_world *world, const char *path, const char *names,
                                    uint32_t entity) {
    uint32_t parent = 0;
    CAIRN_TRY(ensure_path(world, path, &parent));
    for (; *names; entity++) {
        cairn_bytes name = take_name(&names);
        char text[32] = {0};
        memcpy(text, name.data, name.size);
        cairn_id id;
        CAIRN_TRY(cairn_hierarchy_place(world, entity, parent, text));
        CAIRN_TRY(cairn_ids_derive(world, parent, CAIRN_ID_FROM_NAME, name, &id));
        CAIRN_TRY(cairn_entity_set_id(world, entity, &id));
    }
    return CAIRN_OK;
}

static cairn_status make_group(cairn_world *world, const struct group *group) {
    uint32_t parent = 0;
    CAIRN_TRY(ensure_path(world, group->parent, &parent));
    for (const char *names = group->names; *names;) {
        uint32_t entity = 0;
        CAIRN_TRY(
            cairn_spawn_named(world, parent, take_name(&names), CAIRN_ORIGIN_BUILT_IN, &entity));
        if (group->kind != CAIRN_KIND_NONE) {
            CAIRN_TRY(cairn_type_adopt(world, entity, cairn_layout_of_kind(group->kind)));
        }
    }
    return CAIRN_OK;
}

static cairn_status make_structure(cairn_world *world, const struct structure *structure) {
    uint32_t entity = 0;
    CAIRN_TRY(ensure_path(world, structure->path, &entity));
    cairn_layout layout = {CAIRN_LAYOUT_SIZES, .kind = CAIRN_KIND_STRUCT,
                           .members = structure->members};
    while (structure->members[layout.member_count].name) {
        layout.member_count++;
    }
    return cairn_type_declare(world, entity, &layout);
}

static cairn_status add_trait(cairn_world *world, const struct trait *trait) {
    uint32_t parent = 0;
    CAIRN_TRY(ensure_path(world, trait->parent, &parent));
    uint32_t core = cairn_parent_of(world, CAIRN_PREFAB);
    uint32_t target =
        trait->target ? cairn_hierarchy_find(world, core, cairn_text(trait->target)) : 0;
    for (const char *names = trait->names; *names;) {
        uint32_t entity = cairn_hierarchy_find(world, parent, take_name(&names));
        CAIRN_TRY(cairn_row_toggle(world, entity, cairn_key_of(trait->first, target)));
    }
    return CAIRN_OK;
}

cairn_status cairn_built_ins_make(cairn_world *world) {
    CAIRN_TRY(reserve_constants(world));
    CAIRN_TRY(place_constants(world, "flecs.core", core_constants, CAIRN_PREFAB));
    CAIRN_TRY(place_constants(world, "sync", sync_constants, CAIRN_MERGE));
    CAIRN_TRY(place_constants(world, "flecs.core", storage_constants, CAIRN_SPARSE));
    for (size_t i = 0; i < CAIRN_COUNT(groups); i++) {
        CAIRN_TRY(make_group(world, &groups[i]));
    }
    for (size_t i = 0; i < CAIRN_COUNT(structures); i++) {
        CAIRN_TRY(make_structure(world, &structures[i]));
    }
    uint32_t rng = 0;
    CAIRN_TRY(ensure_path(world, "flecs.script.math.Rng", &rng));
    CAIRN_TRY(cairn_rng_declare(world, rng));
    for (size_t i = 0; i < CAIRN_COUNT(traits); i++) {
        CAIRN_TRY(add_trait(world, &traits[i]));
    }
    world->entities.built_in_count = world->entities.count;
    return CAIRN_OK;
}

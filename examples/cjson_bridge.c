/* Saving a component through cJSON callbacks that a program has already. */
#include <cairn/cairn.h>
#include <cairn/json.h>

#include <cjson/cJSON.h>

#include <stdio.h>
#include <stdlib.h>

/* ---- What the program has ---- */

typedef struct Spinner {
    double speed;
    int axis[3];
} Spinner;

static cJSON *spinner_to_json(const void *value) {
    const Spinner *spinner = value;
    cJSON *json = cJSON_CreateObject();
    cJSON_AddNumberToObject(json, "speed", spinner->speed);
    cJSON_AddItemToObject(json, "axis", cJSON_CreateIntArray(spinner->axis, 3));
    return json;
}

static void spinner_from_json(const cJSON *json, void *value) {
    Spinner *spinner = value;
    spinner->speed = cJSON_GetNumberValue(cJSON_GetObjectItem(json, "speed"));
    for (int i = 0; i < 3; i++) {
        const cJSON *item = cJSON_GetArrayItem(cJSON_GetObjectItem(json, "axis"), i);
        spinner->axis[i] = item ? item->valueint : 0;
    }
}

/* ---- The bridge, which serves any such pair ---- */

typedef struct json_callbacks {
    cJSON *(*to_json)(const void *value);
    void (*from_json)(const cJSON *json, void *value);
} json_callbacks;

static void write_json(cairn_value_writer *out, const char *key, const cJSON *json) {
    if (cJSON_IsObject(json) || cJSON_IsArray(json)) {
        (cJSON_IsObject(json) ? cairn_write_map : cairn_write_list)(out, key);
        for (const cJSON *item = json->child; item; item = item->next) {
            write_json(out, item->string, item);
        }
        cairn_write_end(out);
    } else if (cJSON_IsNumber(json)) {
        cairn_write_number(out, key, json->valuedouble);
    } else if (cJSON_IsString(json)) {
        cairn_write_text(out, key, json->valuestring);
    } else if (cJSON_IsBool(json)) {
        cairn_write_bool(out, key, cJSON_IsTrue(json));
    } else if (cJSON_IsNull(json)) {
        cairn_write_null(out, key);
    } else {
        cairn_write_fail(out, "the callback gave no JSON value");
    }
}

static cJSON *read_json(const cairn_value_node *node);

/* Fills an array or object, or frees it and returns NULL. */
static cJSON *read_items(const cairn_value_node *node, cJSON *json) {
    for (size_t i = 0; json && i < cairn_read_count(node); i++) {
        const char *key = cairn_read_key(cairn_read_at(node, i));
        cJSON *item = read_json(cairn_read_at(node, i));
        if (!(key ? cJSON_AddItemToObject(json, key, item) : cJSON_AddItemToArray(json, item))) {
            cJSON_Delete(item);
            cJSON_Delete(json);
            return NULL;
        }
    }
    return json;
}

static cJSON *read_json(const cairn_value_node *node) {
    switch (cairn_read_kind(node)) {
    case CAIRN_NODE_MAP:
        return read_items(node, cJSON_CreateObject());
    case CAIRN_NODE_LIST:
        return read_items(node, cJSON_CreateArray());
    case CAIRN_NODE_INTEGER:
    case CAIRN_NODE_FLOAT:
        return cJSON_CreateNumber(cairn_read_number(node, 0));
    case CAIRN_NODE_TEXT:
        return cJSON_CreateString(cairn_read_text(node, ""));
    case CAIRN_NODE_BOOL:
        return cJSON_CreateBool(cairn_read_bool(node, false));
    case CAIRN_NODE_NULL:
        return cJSON_CreateNull();
    default:
        return NULL;
    }
}

static void serialize_json(void *context, const void *value, cairn_value_writer *out) {
    cJSON *json = ((const json_callbacks *)context)->to_json(value);
    write_json(out, NULL, json);
    cJSON_Delete(json);
}

static void deserialize_json(void *context, const cairn_value_node *in, void *value) {
    cJSON *json = read_json(in);
    if (json) {
        ((const json_callbacks *)context)->from_json(json, value);
    } else {
        cairn_read_fail(in, "the value cannot be made into JSON");
    }
    cJSON_Delete(json);
}

/* ---- From one world to a .json file, and into another ---- */

CAIRN_DESCRIBE_AS(Spinner, .kind = CAIRN_KIND_RUNTIME);

static void check(cairn_status status, const cairn_error *error) {
    if (status != CAIRN_OK) {
        char text[CAIRN_ERROR_TEXT_SIZE];
        fprintf(stderr, "%s\n", cairn_error_format(error, text, sizeof text));
        exit(EXIT_FAILURE);
    }
}

static cairn_world *open_world(json_callbacks *callbacks) {
    cairn_error error;
    cairn_world *world = NULL;
    cairn_registry *registry = NULL;
    check(cairn_world_new(NULL, &world, &error), &error);
    check(cairn_registry_new(cairn_world_host(world), &registry, &error), &error);
    cairn_component_desc spinner = CAIRN_DESC(
        cairn_component_desc, .component = CAIRN_TYPE(world, Spinner), .context = callbacks,
        .serialize = serialize_json, .deserialize = deserialize_json);
    check(cairn_registry_add(registry, &spinner, &error), &error);
    cairn_registry_free(registry);
    return world;
}

static void save(cairn_world *world, cairn_buffer *json) {
    cairn_error error;
    cairn_buffer document = {0};
    cairn_save_desc desc = CAIRN_DESC(cairn_save_desc, .form = CAIRN_FORM_DOCUMENT);
    check(cairn_save(cairn_world_host(world), &desc, &document, NULL, &error), &error);
    check(cairn_json_from_cbor((cairn_bytes){document.data, document.size}, json, &error), &error);
    cairn_buffer_free(&document);
}

static void load(cairn_world *world, cairn_bytes json) {
    cairn_error error;
    cairn_buffer document = {0};
    cairn_snapshot *snapshot = NULL;
    check(cairn_json_to_cbor(json, &document, &error), &error);
    check(cairn_snapshot_open((cairn_bytes){document.data, document.size}, NULL, &snapshot, &error),
          &error);
    check(cairn_restore(cairn_world_host(world), snapshot, NULL, &error), &error);
    cairn_snapshot_free(snapshot);
    cairn_buffer_free(&document);
}

int main(void) {
    json_callbacks callbacks = {spinner_to_json, spinner_from_json};
    cairn_world *first = open_world(&callbacks);
    cairn_entity fan = 0;
    check(cairn_entity_new(first, &CAIRN_DESC(cairn_entity_desc, .name = "fan"), &fan),
          cairn_world_error(first));
    check(CAIRN_SET(first, fan, Spinner, {2.5, {0, 1, 0}}), cairn_world_error(first));
    cairn_buffer json = {0};
    save(first, &json);

    cairn_world *second = open_world(&callbacks);
    load(second, (cairn_bytes){json.data, json.size});
    const Spinner *spinner = CAIRN_GET(second, cairn_lookup(second, "fan"), Spinner);
    if (spinner) {
        printf("speed %g about %d,%d,%d\n", spinner->speed, spinner->axis[0], spinner->axis[1],
               spinner->axis[2]);
    }
    cairn_buffer_free(&json);
    cairn_world_free(second);
    cairn_world_free(first);
    return spinner ? EXIT_SUCCESS : EXIT_FAILURE;
}

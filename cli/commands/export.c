/* cairn export: a world as tables, for people and their spreadsheets. */
#include "command.h"
#include "manifest_format.h"
#include "names.h"
#include "output.h"
#include "sheet_format.h"
#include "source.h"

#include "cairn/sheet.h"

#include <stdlib.h>
#include <string.h>

#define SHEET_OPTIONS (TAKES(OPTION_COLUMN) | TAKES(OPTION_SEPARATOR))
#define MANIFEST_OPTIONS                                                                           \
    (TAKES(OPTION_TABLES) | TAKES(OPTION_FILES) | TAKES(OPTION_SPREADSHEET) |                      \
     TAKES(OPTION_SEGMENT) | TAKES(OPTION_NEEDS))

typedef struct job {
    const arguments *given;
    output target;
    char separator;
    text prefix;
    output_file *tables;
    size_t table_count;
} job;

static bool has_any(const arguments *given, uint64_t options) {
    bool has = false;
    for (option i = 0; i < OPTION_COUNT; i++) {
        has |= (options & TAKES(i)) && arguments_have(given, i);
    }
    return has;
}

static bool choose_separator(job *self) {
    static const char *const names[][2] = {{",", "comma"}, {";", "semicolon"}, {"\t", "tab"}};
    const char *name = arguments_value(self->given, OPTION_SEPARATOR);
    self->separator = self->target.format == &tsv_format ? '\t' : ',';
    for (size_t i = 0; name && i < COUNT_OF(names); i++) {
        if (strcmp(name, names[i][0]) == 0 || strcmp(name, names[i][1]) == 0) {
            self->separator = names[i][0][0];
            return true;
        }
    }
    if (name) {
        report_unknown("separator", name, NULL, "it is comma, semicolon or tab");
    }
    return !name;
}

static bool choose(job *self) {
    const arguments *given = self->given;
    const char *tables = arguments_value(given, OPTION_TABLES);
    if (!output_choose(&self->target, given)) {
        return false;
    }
    bool is_sheet = format_is_sheet(self->target.format);
    if (!is_sheet && !format_is_manifest(self->target.format)) {
        report("export needs -o OUT, a sheet (.csv, .tsv) or a manifest (.toml, --format "
               "aurora-json)");
    } else if (has_any(given, is_sheet ? MANIFEST_OPTIONS : SHEET_OPTIONS)) {
        report("%s", is_sheet ? "--tables, --files, --spreadsheet, --segment and --needs are for a "
                                "manifest, and OUT is a sheet"
                              : "--column and --separator are for a sheet, and OUT is a manifest");
    } else if (tables && strcmp(tables, "csv") != 0 && strcmp(tables, "json") != 0) {
        report_unknown("format for --tables", tables, NULL, "it is csv or json");
    } else if (arguments_have(given, OPTION_FILES) && output_is_standard(&self->target)) {
        report("--files puts the tables beside OUT, so that cannot be standard output");
    } else {
        return choose_separator(self);
    }
    return false;
}

static const char *name_in_folder(const char *path) {
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

static const char *keep_table(void *context, const char *name, cairn_bytes contents) {
    job *self = context;
    const char *path = self->target.path;
    self->tables = resize_or_exit(self->tables, self->table_count + 1, sizeof *self->tables);
    output_file *table = &self->tables[self->table_count++];
    *table = (output_file){0};
    text_add_bytes(&table->path, path, (size_t)(name_in_folder(path) - path));
    text_add(&table->path, name);
    text_add_bytes(&table->contents, contents.data, contents.size);
    return NULL;
}

/* The tables of level.toml are level.NAME.csv. A source may not have a colon or a backslash. */
static const char *prefix_of_tables(job *self) {
    const char *name = name_in_folder(self->target.path);
    const char *dot = strrchr(name, '.');
    for (const char *at = name; *at && at != dot; at++) {
        text_add_bytes(&self->prefix, strchr(at == name ? ":\\." : ":\\", *at) ? "_" : at, 1);
    }
    text_add(&self->prefix, self->prefix.size ? "." : "");
    return text_string(&self->prefix);
}

static cairn_aurora_save_desc describe_manifest(job *self) {
    const arguments *given = self->given;
    const char *tables = arguments_value(given, OPTION_TABLES);
    cairn_aurora_save_desc desc = manifest_save_desc(self->target.format);
    desc.for_spreadsheet = arguments_have(given, OPTION_SPREADSHEET);
    desc.has_json_tables =
        tables ? strcmp(tables, "json") == 0 : desc.has_json_tables && !desc.for_spreadsheet;
    if (arguments_have(given, OPTION_SEGMENT)) {
        desc.name = arguments_value(given, OPTION_SEGMENT);
    }
    if (has_any(given, TAKES(OPTION_SEGMENT) | TAKES(OPTION_NEEDS))) {
        desc.needs = given->options[OPTION_NEEDS].items;
        desc.need_count = given->options[OPTION_NEEDS].count;
    }
    if (arguments_have(given, OPTION_FILES)) {
        desc.write_file = keep_table;
        desc.file_prefix = prefix_of_tables(self);
        desc.context = self;
    }
    return desc;
}

static bool save(job *self, const cairn_host *host, const cairn_selection *selection) {
    cairn_buffer file = {0};
    cairn_cid root;
    cairn_error error;
    cairn_status status = CAIRN_OK;
    if (format_is_sheet(self->target.format)) {
        words columns = self->given->options[OPTION_COLUMN];
        cairn_sheet_export_desc desc = CAIRN_DESC(
            cairn_sheet_export_desc, .selection = selection, .names = names_table(),
            .columns = columns.items, .column_count = columns.count, .separator = self->separator);
        status = cairn_sheet_export(host, &desc, &file, &root, &error);
    } else {
        cairn_aurora_save_desc desc = describe_manifest(self);
        status = manifest_save(host, selection, &desc, &file, &root, &error);
    }
    if (status != CAIRN_OK) {
        report_error(&error, NULL);
    }
    bool ok = status == CAIRN_OK && output_write(&self->target, (cairn_bytes){file.data, file.size},
                                                 &root, self->tables, self->table_count);
    cairn_buffer_free(&file);
    return ok;
}

static outcome run(const arguments *given) {
    job self = {.given = given};
    cairn_world *world = choose(&self) ? source_load_arguments(given) : NULL;
    cairn_selection selection;
    bool ok = world && source_select(world, given, &selection) &&
              save(&self, cairn_world_host(world), &selection);
    for (size_t i = 0; i < self.table_count; i++) {
        text_free(&self.tables[i].path);
        text_free(&self.tables[i].contents);
    }
    free(self.tables);
    text_free(&self.prefix);
    cairn_world_free(world);
    return ok ? OUTCOME_OK : OUTCOME_ERROR;
}

const command export_command = {
    .name = "export",
    .usage = "SOURCE... -o OUT [--column NAME]... [--files] [--segment NAME]",
    .summary = "write a world as a spreadsheet or an Aurora manifest",
    .details = "Saves the world as tables, and prints its root CID.\n\n"
               "A sheet (.csv, .tsv) has a row for each entity and a column for each member, or\n"
               "for those of --column. Edit it, and 'cairn apply SOURCE SHEET' takes the edited\n"
               "cells back, merged with what has changed since.\n\n"
               "A manifest (.toml, or --format aurora-json) has a table for each archetype, and\n"
               "holds the whole world.",
    .example = "cairn export scene.flecs --with types.flecs --column Title -o titles.csv",
    .options = TAKES(OPTION_OUTPUT) | SHEET_OPTIONS | MANIFEST_OPTIONS | TAKES(OPTION_WITH) |
               TAKES(OPTION_STRICT) | TAKES(OPTION_ROOT) | TAKES(OPTION_TAGGED) |
               TAKES(OPTION_FORMAT),
    .min_operands = 1,
    .max_operands = SIZE_MAX,
    .run = run};

/* Merges a short list of children with another list or a tree, or else compares two trees. */
#include "snapshot/diff/children.h"

typedef struct merger {
    cairn_cursor listed;
    cairn_mst_entry next; /* Of the list. It has no value at the end. */
    bool list_is_earlier;
    cairn_mst_difference_fn *visit;
    void *context;
} merger;

static bool is_tree(cairn_bytes children) {
    return children.size && children.data[0] == CAIRN_CBOR_LINK;
}

static cairn_status read_tree(const cairn_diff_run *run, cairn_bytes children,
                              const cairn_digest **tree) {
    cairn_cursor in = cairn_cursor_over(children, run->error);
    *tree = cairn_cbor_read_link(&in);
    return in.status;
}

static cairn_status accept_entry(void *context, cairn_mst_entry entry) {
    (void)context;
    (void)entry;
    return CAIRN_OK;
}

static cairn_mst_entry next_entry(cairn_cursor *list) {
    cairn_mst_entry entry = {{NULL, 0}, NULL};
    if (list->at != list->end) {
        (void)cairn_cbor_read_list(list);
        entry.key = cairn_cbor_read_bytes(list);
        entry.value = cairn_cbor_read_link(list);
    }
    return entry;
}

static cairn_status open_list(cairn_diff_run *run, cairn_bytes children, cairn_cursor *list) {
    *list = cairn_cursor_over(children, NULL);
    if (children.size) {
        (void)cairn_cbor_read_list(list);
    }
    return cairn_children_walk(&run->reader, &run->allocator, children, accept_entry, NULL,
                               run->error);
}

static cairn_status report(const merger *merge, cairn_bytes key, const cairn_digest *listed,
                           const cairn_digest *walked) {
    if (listed && walked && memcmp(listed, walked, sizeof *listed) == 0) {
        return CAIRN_OK;
    }
    const cairn_digest *before = merge->list_is_earlier ? listed : walked;
    const cairn_digest *after = merge->list_is_earlier ? walked : listed;
    return merge->visit(merge->context, key, before, after);
}

static cairn_status report_listed(merger *merge, const cairn_digest *walked) {
    cairn_mst_entry entry = merge->next;
    merge->next = next_entry(&merge->listed);
    return report(merge, entry.key, entry.value, walked);
}

static cairn_status merge_entry(void *context, cairn_mst_entry walked) {
    merger *merge = context;
    while (merge->next.value && cairn_bytes_compare(merge->next.key, walked.key) < 0) {
        CAIRN_TRY(report_listed(merge, NULL));
    }
    return merge->next.value && cairn_bytes_equal(merge->next.key, walked.key)
               ? report_listed(merge, walked.value)
               : report(merge, walked.key, NULL, walked.value);
}

cairn_status cairn_diff_visit_children(cairn_diff_run *run, cairn_bytes before, cairn_bytes after,
                                       cairn_mst_difference_fn *visit, void *context) {
    if (cairn_bytes_equal(before, after)) {
        return CAIRN_OK;
    }
    if (is_tree(before) && is_tree(after)) {
        const cairn_digest *trees[CAIRN_DIFF_SIDES];
        CAIRN_TRY(read_tree(run, before, &trees[CAIRN_DIFF_BEFORE]));
        CAIRN_TRY(read_tree(run, after, &trees[CAIRN_DIFF_AFTER]));
        return cairn_mst_diff(&run->reader, &run->allocator, trees[CAIRN_DIFF_BEFORE],
                              trees[CAIRN_DIFF_AFTER], visit, context, run->error);
    }
    merger merge = {.list_is_earlier = !is_tree(before), .visit = visit, .context = context};
    CAIRN_TRY(open_list(run, merge.list_is_earlier ? before : after, &merge.listed));
    merge.next = next_entry(&merge.listed);
    CAIRN_TRY(cairn_children_walk(&run->reader, &run->allocator,
                                  merge.list_is_earlier ? after : before, merge_entry, &merge,
                                  run->error));
    while (merge.next.value) {
        CAIRN_TRY(report_listed(&merge, NULL));
    }
    return CAIRN_OK;
}

cairn_status cairn_diff_find_child(cairn_diff_run *run, cairn_bytes children, cairn_bytes key,
                                   const cairn_digest **block) {
    if (is_tree(children)) {
        const cairn_digest *tree;
        CAIRN_TRY(read_tree(run, children, &tree));
        return cairn_mst_find(&run->reader, tree, key, block, run->error);
    }
    cairn_cursor list;
    CAIRN_TRY(open_list(run, children, &list));
    cairn_mst_entry entry = next_entry(&list);
    while (entry.value && !cairn_bytes_equal(entry.key, key)) {
        entry = next_entry(&list);
    }
    *block = entry.value;
    return CAIRN_OK;
}

/* All that Cairn adds to the application: undo, a Play mode that can be taken back, and files. */
#ifndef EDITOR_HPP
#define EDITOR_HPP

#include "harbour.hpp"

#include <cairn/archive.h>
#include <cairn/flecs.hpp>
#include <cairn/undo.h>

#include <memory>
#include <stdexcept>

/* Destroy it before its world, and call it outside `progress`. A call that fails throws. */
class Editor {
  public:
    explicit Editor(flecs::world &world) {
        cairn::reflect<Position>(world).member(&Position::x, "x").member(&Position::y, "y");
        cairn::reflect<Velocity>(world).member(&Velocity::x, "x").member(&Velocity::y, "y");
        cairn::reflect<Cargo>(world).member(&Cargo::crates, "crates");

        check(cairn_flecs_attach(world, nullptr, &host_, &error_));
        /* What a system derives belongs in no file and no step. */
        check(cairn_flecs_exclude(world, world.component<OnScreen>(), &error_));

        cairn_bus *bus = nullptr;
        check(cairn_bus_new(host_, nullptr, &bus, &error_));
        bus_.reset(bus);
        cairn_undo_stack *steps = nullptr;
        check(cairn_undo_new(bus, nullptr, &steps, &error_));
        steps_.reset(steps);
    }

    /* All that `change` does to the world, by any of Flecs's calls or through pointers and over any
     * number of frames, is one step. If it throws, what it has done is taken back. */
    template <typename Change> void edit(const std::string &label, Change change) {
        check(cairn_bus_begin_group(bus_.get(), label.c_str(), &error_));
        try {
            change();
        } catch (...) {
            if (!is_playing()) { /* Or all of the play would go with it. */
                (void)cairn_undo_discard(steps_.get(), nullptr);
            }
            (void)cairn_bus_end_group(bus_.get(), nullptr);
            throw;
        }
        check(cairn_bus_end_group(bus_.get(), &error_));
    }

    void undo() {
        check(cairn_undo(steps_.get(), &error_));
    }

    void redo() {
        check(cairn_redo(steps_.get(), &error_));
    }

    /* The labels of the steps that can be undone, oldest first. */
    std::vector<std::string> history() const {
        std::vector<std::string> labels;
        for (size_t i = cairn_undo_count(steps_.get()); i-- > 0;) {
            labels.emplace_back(cairn_undo_label(steps_.get(), i));
        }
        return labels;
    }

    bool is_playing() const {
        return cairn_bus_mode(bus_.get()) == CAIRN_MODE_PLAY;
    }

    void play() {
        check(cairn_bus_set_mode(bus_.get(), CAIRN_MODE_PLAY, &error_));
    }

    /* What the play has changed is either kept, as one step, or taken back. */
    void stop(bool keep) {
        if (!keep) {
            check(cairn_undo_discard(steps_.get(), &error_));
        }
        check(cairn_bus_set_mode(bus_.get(), CAIRN_MODE_EDIT, &error_));
    }

    void save(const std::string &path) {
        check(cairn_archive_save_file(host_, path.c_str(), nullptr, nullptr, &error_));
    }

    void load(const std::string &path) {
        auto restore = CAIRN_DEFAULTS(cairn_restore_desc);
        restore.mode = CAIRN_RESTORE_IN_PLACE;
        auto desc = CAIRN_DEFAULTS(cairn_archive_load_desc);
        desc.restore = &restore;
        check(cairn_archive_load_file(host_, path.c_str(), &desc, nullptr, &error_));
    }

  private:
    void check(cairn_status status) const {
        if (status != CAIRN_OK) {
            std::array<char, CAIRN_ERROR_TEXT_SIZE> text{};
            throw std::runtime_error(cairn_error_format(&error_, text.data(), text.size()));
        }
    }

    cairn_error error_{};
    const cairn_host *host_ = nullptr;
    std::unique_ptr<cairn_bus, decltype(&cairn_bus_free)> bus_{nullptr, cairn_bus_free};
    std::unique_ptr<cairn_undo_stack, decltype(&cairn_undo_free)> steps_{nullptr, cairn_undo_free};
};

#endif

/* A Flecs application with an edit mode. It reads lines of commands, and runs a frame after each.
 */
#include "editor.hpp"

#include <iostream>
#include <map>
#include <sstream>

namespace {

const char *const usage =
    "edits, one step to a line: add NAME X Y; drag NAME DX DY; push NAME VX VY;\n"
    "                           stow NAME CRATE; delete NAME; load FILE\n"
    "other commands: list, history, undo, redo, play, wait, stop, keep, save FILE";

template <typename Word> Word next(std::istream &words) {
    Word word{};
    if (!(words >> word)) {
        throw std::runtime_error(usage);
    }
    return word;
}

flecs::entity find(flecs::world &world, const std::string &path) {
    flecs::entity boat = world.lookup(path.c_str(), ".", ".");
    if (!boat || !boat.has<Position>()) {
        throw std::runtime_error("there is no boat '" + path + "'");
    }
    return boat;
}

/* As a mouse would: a little in each frame, while the systems run. */
void drag(flecs::world &world, flecs::entity boat, Position distance) {
    const int frames = 8;
    for (int frame = 0; frame < frames; frame++) {
        auto &position = boat.get_mut<Position>();
        position.x += distance.x / frames;
        position.y += distance.y / frames;
        world.progress(1.0F / frames);
    }
}

void add(flecs::world &world, const std::string &path, Position position) {
    if (world.lookup(path.c_str(), ".", ".")) {
        throw std::runtime_error("the name '" + path + "' is taken");
    }
    size_t dot = path.rfind('.');
    flecs::entity parent =
        dot == std::string::npos ? flecs::entity() : find(world, path.substr(0, dot));
    flecs::entity boat = parent ? world.entity().child_of(parent) : world.entity();
    boat.set_name(path.substr(dot + 1).c_str()).set(position);
}

/* Edits are plain Flecs. None has code for its undoing. */
void apply(flecs::world &world, Editor &editor, const std::string &command) {
    std::istringstream words(command);
    auto verb = next<std::string>(words);
    auto name = next<std::string>(words);
    if (verb == "add") {
        add(world, name, {next<float>(words), next<float>(words)});
    } else if (verb == "drag") {
        drag(world, find(world, name), {next<float>(words), next<float>(words)});
    } else if (verb == "push") {
        find(world, name).set(Velocity{next<float>(words), next<float>(words)});
    } else if (verb == "stow") {
        find(world, name).ensure<Cargo>().crates.push_back(next<std::string>(words));
    } else if (verb == "delete") {
        find(world, name).destruct();
    } else if (verb == "load") {
        editor.load(name);
    } else {
        throw std::runtime_error(usage);
    }
}

void list(flecs::world &world) {
    std::map<std::string, flecs::entity> boats;
    world.each([&](flecs::entity boat, const OnScreen & /*place*/) {
        boats.emplace(boat.path(".", "").c_str(), boat);
    });
    for (const auto &[path, boat] : boats) {
        std::cout << path << " at " << boat.get<OnScreen>().x << ' ' << boat.get<OnScreen>().y;
        if (const auto *cargo = boat.try_get<Cargo>()) {
            for (const std::string &crate : cargo->crates) {
                std::cout << ", " << crate;
            }
        }
        std::cout << '\n';
    }
}

void run(flecs::world &world, Editor &editor, const std::string &line) {
    std::istringstream words(line);
    std::string verb;
    words >> verb;
    if (verb == "list") {
        list(world);
    } else if (verb == "history") {
        for (const std::string &label : editor.history()) {
            std::cout << "- " << label << '\n';
        }
    } else if (verb == "undo") {
        editor.undo();
    } else if (verb == "redo") {
        editor.redo();
    } else if (verb == "play") {
        editor.play();
    } else if (verb == "stop" || verb == "keep") {
        editor.stop(verb == "keep");
    } else if (verb == "save") {
        editor.save(next<std::string>(words));
    } else if (verb != "wait" && !verb.empty()) {
        editor.edit(line, [&] {
            std::istringstream commands(line);
            for (std::string command; std::getline(commands, command, ';');) {
                apply(world, editor, command);
            }
        });
    }
}

} // namespace

int main() try {
    flecs::world world;
    flecs::system sail = add_systems(world);
    Editor editor(world);
    sail.disable();
    for (std::string line; std::getline(std::cin, line);) {
        try {
            run(world, editor, line);
        } catch (const std::runtime_error &failure) {
            std::cout << failure.what() << '\n';
        }
        if (editor.is_playing()) {
            sail.enable();
        } else {
            sail.disable();
        }
        world.progress(1);
    }
    return 0;
} catch (const std::exception &failure) {
    std::cerr << failure.what() << '\n';
    return 1;
}

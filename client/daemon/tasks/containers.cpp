#include "daemon/tasks/containers.h"

#include <algorithm>
#include <utility>
#include <vector>

#include "host/process/commands.h"
#include "model/base/text.h"
#include "plan/limits/sandboxing.h"

namespace divvy {
namespace {

struct Listing {
    std::vector<std::string> containers;
    std::vector<std::string> images;
};

// Podman gives the images that were built here a registry's name.
Listing list_all(const std::string& engine) {
    const auto containers = output_of({engine, "ps", "--all", "--format", "{{.Names}}"});
    const auto images = output_of({engine, "images", "--format", "{{.Repository}}"});
    return {split_lines(containers.value_or("")),
            split_lines(replace_all(images.value_or(""), "localhost/", ""))};
}

void remove_all(EventLoop& loop, const std::string& engine, const Listing& unwanted) {
    if (unwanted.containers.empty() && unwanted.images.empty()) return;
    loop.in_background(
        [engine, unwanted] {
            for (const std::string& name : unwanted.containers) remove_container({engine, name});
            for (const std::string& name : unwanted.images)
                output_of({engine, "image", "rm", name});
            return true;
        },
        [](bool) {});
}

}  // namespace

void remove_container(const Container& container) {
    output_of({container.engine, "rm", "-f", container.name});
}

std::set<Container> Containers::wanted() const {
    std::set<Container> all;
    for (const Project& project : state_.projects) {
        if (std::ranges::count(project.versions, Guest::container, &AppVersion::guest) == 0)
            continue;
        for (const Task& task : project.tasks) {
            if (task.progress() == nullptr) continue;
            if (auto container = container_of(project, task, state_.host))
                all.insert(std::move(*container));
        }
    }
    return all;
}

void Containers::keep_up() {
    const std::optional<Engine> engine = state_.host.virtualisers.containers_engine;
    if (!engine) return;
    const std::set<Container> before = std::exchange(known_, wanted());
    Listing gone;
    for (const Container& container : before) {
        if (known_.contains(container)) continue;
        gone.containers.push_back(container.name);
        if (std::ranges::count(known_, container.image, &Container::image) == 0)
            gone.images.push_back(container.image);
    }
    remove_all(loop_, command_of(*engine), gone);
    // The others could be another client's.
    if (!inputs_.config.options.allow_multiple_clients && !has_looked_)
        look_for_leftovers(command_of(*engine));
}

void Containers::look_for_leftovers(const std::string& engine) {
    const World world = inputs_.world(state_);
    has_looked_ = !std::ranges::all_of(
        state_.projects, [&](const Project& project) { return is_sandboxed(project, world); });
    if (!has_looked_) return;
    loop_.in_background([engine] { return list_all(engine); },
                        [this, engine](Listing found) {
                            known_.merge(wanted());
                            std::erase_if(found.containers, [&](const std::string& name) {
                                return !is_leftover(name, &Container::name);
                            });
                            std::erase_if(found.images, [&](const std::string& name) {
                                return !is_leftover(name, &Container::image);
                            });
                            remove_all(loop_, engine, found);
                        });
}

bool Containers::is_leftover(const std::string& name, std::string Container::*kind) const {
    return std::ranges::count(known_, name, kind) == 0 &&
           std::ranges::any_of(state_.projects, [&](const Project& project) {
               return name.starts_with(container_prefix(project));
           });
}

}  // namespace divvy

#include <systemd/sd-bus.h>
#include <xcb/screensaver.h>
#include <xcb/xcb.h>

#include <array>
#include <cstdlib>
#include <memory>

#include "helpers/idle_sources.h"
#include "helpers/local_socket-posix.h"
#include "host/system/descriptor.h"
#include "model/base/text.h"

namespace divvy {
namespace {

using Message = std::unique_ptr<sd_bus_message, decltype(&sd_bus_message_unref)>;
using Bus = std::shared_ptr<sd_bus>;

template <class T>
auto freed(T* allocated) {
    return std::unique_ptr<T, void (*)(void*)>{allocated, std::free};
}

Time ago(std::uint64_t milliseconds) {
    return std::chrono::system_clock::now() - std::chrono::milliseconds{milliseconds};
}

// Connects when it has to, and starts over after each failure.
template <class Open, class Ask>
IdleSource source_of(Open open, Ask ask) {
    return [=, connection = decltype(open()){}]() mutable {
        if (!connection) connection = open();
        const std::optional<Time> input = connection ? ask(connection.get()) : std::nullopt;
        if (!input) connection.reset();
        return input;
    };
}

Bus open_bus(int (*open)(sd_bus**)) {
    sd_bus* bus = nullptr;
    open(&bus);
    return {bus, sd_bus_close_unref};
}

std::optional<Time> ask_mutter(sd_bus* bus) {
    constexpr const char* name = "org.gnome.Mutter.IdleMonitor";
    sd_bus_message* reply = nullptr;
    if (sd_bus_call_method(bus, name, "/org/gnome/Mutter/IdleMonitor/Core", name, "GetIdletime",
                           nullptr, &reply, "") < 0) {
        return std::nullopt;
    }
    const Message owned{reply, sd_bus_message_unref};
    std::uint64_t idle = 0;
    return sd_bus_message_read(reply, "t", &idle) > 0 ? std::optional{ago(idle)} : std::nullopt;
}

// Many desktops never set the hint, and would seem to be in use for ever. Then it has no time.
std::optional<Time> ask_logind(sd_bus* bus) {
    const auto property = [&](const char* path, const char* interface, const char* name,
                              const char* type, auto... values) {
        sd_bus_message* reply = nullptr;
        const bool is_read = sd_bus_get_property(bus, "org.freedesktop.login1", path, interface,
                                                 name, nullptr, &reply, type) >= 0 &&
                             sd_bus_message_read(reply, type, values...) > 0;
        Message owned{reply, sd_bus_message_unref};
        if (!is_read) owned.reset();
        return owned;
    };
    constexpr const char* session = "org.freedesktop.login1.Session";
    const char* id = "";
    const char* path = "";
    const Message active =
        property("/org/freedesktop/login1/seat/seat0", "org.freedesktop.login1.Seat",
                 "ActiveSession", "(so)", &id, &path);
    if (!active) return std::nullopt;
    const char* type = "";
    int is_idle = 0;
    std::uint64_t since = 0;
    const Message typed = property(path, session, "Type", "s", &type);
    property(path, session, "IdleHint", "b", &is_idle);
    property(path, session, "IdleSinceHint", "t", &since);
    if (since == 0 || std::string_view{type} == "tty") return std::nullopt;
    return is_idle != 0 ? Time{std::chrono::microseconds{since}} : ago(0);
}

// Xwayland sees only the input that goes to X programs.
std::optional<Time> ask_x11(xcb_connection_t* display) {
    if (xcb_connection_has_error(display) != 0) return std::nullopt;
    constexpr std::string_view name = "XWAYLAND";
    const auto wayland = freed(xcb_query_extension_reply(
        display, xcb_query_extension(display, name.size(), name.data()), nullptr));
    if (!wayland || wayland->present != 0) return std::nullopt;
    const xcb_window_t root = xcb_setup_roots_iterator(xcb_get_setup(display)).data->root;
    const auto info = freed(xcb_screensaver_query_info_reply(
        display, xcb_screensaver_query_info(display, root), nullptr));
    return info ? std::optional{ago(info->ms_since_user_input)} : std::nullopt;
}

// Several lines may be waiting, of which the last is the newest.
std::optional<Time> ask_socket(const Descriptor* link) {
    std::array<char, 4096> block{};
    const ssize_t size = read(link->get(), block.data(), block.size());
    if (size <= 0) return std::nullopt;
    const std::string_view lines = trim({block.data(), static_cast<std::size_t>(size)});
    const std::optional<double> time = parse_number(lines.substr(lines.rfind(' ') + 1));
    return time ? std::optional{Time{Seconds{*time}}} : std::nullopt;
}

}  // namespace

IdleSource mutter_source() {
    return source_of([] { return open_bus(sd_bus_open_user); }, ask_mutter);
}

IdleSource logind_source() {
    return source_of([] { return open_bus(sd_bus_open_system); }, ask_logind);
}

IdleSource x11_source(std::string display) {
    return source_of(
        [display = std::move(display)] {
            return std::shared_ptr<xcb_connection_t>{xcb_connect(display.c_str(), nullptr),
                                                     xcb_disconnect};
        },
        ask_x11);
}

IdleSource socket_source(std::string path) {
    return source_of([path = std::move(path)] { return open_socket(path); }, ask_socket);
}

}  // namespace divvy

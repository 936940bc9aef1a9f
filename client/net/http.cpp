#include "net/http.h"

#include <algorithm>

#include "model/base/boinc_codes.h"
#include "net/http_exchange.h"

namespace divvy {

int code_of(const HttpResponse& failed) {
    if (failed.status == 0) return code::cannot_connect;
    return failed.status == 404 || failed.status == 410 ? code::http_permanent
                                                        : code::http_transient;
}

Http::Http(EventLoop& loop, std::string user_agent, std::function<void(const Traffic&)> on_traffic)
    : loop_{loop},
      user_agent_{std::move(user_agent)},
      on_traffic_{std::move(on_traffic)},
      timer_{loop} {
    curl_global_init(CURL_GLOBAL_DEFAULT);
    multi_ = curl_multi_init();
    const curl_socket_callback on_socket = [](CURL*, curl_socket_t socket, int wish, void* self,
                                              void*) {
        static_cast<Http*>(self)->watch(static_cast<int>(socket), wish);
        return 0;
    };
    const curl_multi_timer_callback on_timer = [](CURLM*, long milliseconds, void* self) {
        static_cast<Http*>(self)->set_timer(milliseconds);
        return 0;
    };
    curl_multi_setopt(multi_, CURLMOPT_SOCKETFUNCTION, on_socket);
    curl_multi_setopt(multi_, CURLMOPT_SOCKETDATA, this);
    curl_multi_setopt(multi_, CURLMOPT_TIMERFUNCTION, on_timer);
    curl_multi_setopt(multi_, CURLMOPT_TIMERDATA, this);
}

Http::~Http() {
    for (const auto& [handle, call] : calls_) curl_multi_remove_handle(multi_, handle);
    calls_.clear();
    curl_multi_cleanup(multi_);
    curl_global_cleanup();
}

void Http::limit_rates(const Traffic& rates) {
    rates_ = rates;
    share_rates();
}

Http::Id Http::start(HttpRequest request, std::function<void(HttpResponse)> done) {
    auto exchange = std::make_unique<HttpExchange>(std::move(request), user_agent_, options_);
    CURL* const handle = exchange->handle();
    calls_[handle] = {std::move(exchange), std::move(done), ++last_id_};
    share_rates();
    curl_multi_add_handle(multi_, handle);
    return last_id_;
}

Traffic Http::traffic_of(Id id) const {
    for (const auto& [handle, call] : calls_) {
        if (call.id == id) return call.exchange->traffic();
    }
    return {};
}

void Http::cancel(Id id) {
    const auto call =
        std::ranges::find(calls_, id, [](const auto& entry) { return entry.second.id; });
    if (call == calls_.end()) return;
    curl_multi_remove_handle(multi_, call->first);
    calls_.erase(call);
    share_rates();
}

void Http::share_rates() {
    for (const Direction way : {Direction::download, Direction::upload}) {
        const Bytes rate = way == Direction::upload ? rates_.up : rates_.down;
        const auto moves_file = [&](const auto& entry) {
            return entry.second.exchange->moves_file(way);
        };
        const std::int64_t count = std::ranges::count_if(calls_, moves_file);
        for (const auto& entry : calls_) {
            if (moves_file(entry))
                entry.second.exchange->limit_rate(way, {(rate.count + count - 1) / count});
        }
    }
}

void Http::watch(int socket, int wish) {
    watches_.erase(socket);
    const auto add = [&](Readiness readiness, int event) {
        watches_.emplace(socket,
                         Watch{loop_, socket, readiness, [=, this] { act(socket, event); }});
    };
    if (wish == CURL_POLL_IN || wish == CURL_POLL_INOUT) add(Readiness::readable, CURL_CSELECT_IN);
    if (wish != CURL_POLL_OUT && wish != CURL_POLL_INOUT) return;
    add(Readiness::writable, CURL_CSELECT_OUT);
    // On Windows a socket that could not connect never becomes writable.
    add(Readiness::failed, CURL_CSELECT_OUT);
}

void Http::set_timer(long milliseconds) {
    if (milliseconds < 0) return timer_.cancel();
    timer_.after(std::chrono::milliseconds{milliseconds},
                 [this] { act(static_cast<int>(CURL_SOCKET_TIMEOUT), 0); });
}

void Http::act(int socket, int event) {
    int remaining = 0;
    curl_multi_socket_action(multi_, socket, event, &remaining);
    for (const auto& [handle, call] : calls_) on_traffic_(call.exchange->take_traffic());
    while (const CURLMsg* message = curl_multi_info_read(multi_, &remaining)) {
        const Call call = std::move(calls_.extract(message->easy_handle).mapped());
        HttpResponse response = call.exchange->finish(message->data.result);
        curl_multi_remove_handle(multi_, call.exchange->handle());
        share_rates();
        call.done(std::move(response));
    }
}

}  // namespace divvy

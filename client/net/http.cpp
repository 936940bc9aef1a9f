#include "net/http.h"

#include <algorithm>
#include <map>

#include "model/base/boinc_codes.h"
#include "net/http_exchange.h"

namespace divvy {

// Joins libcurl's multi interface to the loop: curl says which sockets and which delay to wait for.
class Http::Multi {
public:
    Multi(EventLoop& loop, std::string user_agent, std::function<void(const Traffic&)> on_traffic)
        : loop_{loop},
          user_agent_{std::move(user_agent)},
          on_traffic_{std::move(on_traffic)},
          timer_{loop} {
        curl_global_init(CURL_GLOBAL_DEFAULT);
        multi_ = curl_multi_init();
        const curl_socket_callback on_socket = [](CURL*, curl_socket_t socket, int wish, void* self,
                                                  void*) {
            static_cast<Multi*>(self)->watch(socket, wish);
            return 0;
        };
        const curl_multi_timer_callback on_timer = [](CURLM*, long milliseconds, void* self) {
            static_cast<Multi*>(self)->set_timer(milliseconds);
            return 0;
        };
        curl_multi_setopt(multi_, CURLMOPT_SOCKETFUNCTION, on_socket);
        curl_multi_setopt(multi_, CURLMOPT_SOCKETDATA, this);
        curl_multi_setopt(multi_, CURLMOPT_TIMERFUNCTION, on_timer);
        curl_multi_setopt(multi_, CURLMOPT_TIMERDATA, this);
    }

    ~Multi() {
        for (const auto& [handle, call] : calls_) curl_multi_remove_handle(multi_, handle);
        calls_.clear();
        curl_multi_cleanup(multi_);
        curl_global_cleanup();
    }

    Multi(const Multi&) = delete;
    Multi& operator=(const Multi&) = delete;

    void set_options(const HttpOptions& options) { options_ = options; }

    void limit_rates(const Traffic& rates) {
        rates_ = rates;
        share_rates();
    }

    Id start(HttpRequest request, std::function<void(HttpResponse)> done) {
        auto exchange = std::make_unique<HttpExchange>(std::move(request), user_agent_, options_);
        CURL* const handle = exchange->handle();
        calls_[handle] = {std::move(exchange), std::move(done), ++last_id_};
        share_rates();
        curl_multi_add_handle(multi_, handle);
        return last_id_;
    }

    Traffic traffic_of(Id id) const {
        for (const auto& [handle, call] : calls_) {
            if (call.id == id) return call.exchange->traffic();
        }
        return {};
    }

    void cancel(Id id) {
        const auto call =
            std::ranges::find(calls_, id, [](const auto& entry) { return entry.second.id; });
        if (call == calls_.end()) return;
        curl_multi_remove_handle(multi_, call->first);
        calls_.erase(call);
        share_rates();
    }

private:
    struct Call {
        std::unique_ptr<HttpExchange> exchange;
        std::function<void(HttpResponse)> done;
        Id id = 0;
    };

    void share_rates() {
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

    void watch(curl_socket_t socket, int wish) {
        watches_.erase(socket);
        const auto add = [&](Readiness readiness, int event) {
            watches_.emplace(socket, Watch{loop_, static_cast<int>(socket), readiness,
                                           [=, this] { act(socket, event); }});
        };
        if (wish == CURL_POLL_IN || wish == CURL_POLL_INOUT)
            add(Readiness::readable, CURL_CSELECT_IN);
        if (wish != CURL_POLL_OUT && wish != CURL_POLL_INOUT) return;
        add(Readiness::writable, CURL_CSELECT_OUT);
        // On Windows a socket that could not connect never becomes writable.
        add(Readiness::failed, CURL_CSELECT_OUT);
    }

    void set_timer(long milliseconds) {
        if (milliseconds < 0) return timer_.cancel();
        timer_.after(std::chrono::milliseconds{milliseconds},
                     [this] { act(CURL_SOCKET_TIMEOUT, 0); });
    }

    void act(curl_socket_t socket, int event) {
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

    EventLoop& loop_;
    std::string user_agent_;
    std::function<void(const Traffic&)> on_traffic_;
    HttpOptions options_;
    Traffic rates_;
    Id last_id_ = 0;
    Timer timer_;
    std::multimap<curl_socket_t, Watch> watches_;
    std::map<CURL*, Call> calls_;
    CURLM* multi_ = nullptr;
};

int code_of(const HttpResponse& failed) {
    if (failed.status == 0) return code::cannot_connect;
    return failed.status == 404 || failed.status == 410 ? code::http_permanent
                                                        : code::http_transient;
}

Http::Http(EventLoop& loop, std::string user_agent, std::function<void(const Traffic&)> on_traffic)
    : multi_{std::make_unique<Multi>(loop, std::move(user_agent), std::move(on_traffic))} {}

Http::~Http() = default;

void Http::set_options(const HttpOptions& options) {
    multi_->set_options(options);
}

void Http::limit_rates(const Traffic& rates) {
    multi_->limit_rates(rates);
}

Http::Id Http::start(HttpRequest request, std::function<void(HttpResponse)> done) {
    return multi_->start(std::move(request), std::move(done));
}

Traffic Http::traffic_of(Id id) const {
    return multi_->traffic_of(id);
}

void Http::cancel(Id id) {
    multi_->cancel(id);
}

}  // namespace divvy

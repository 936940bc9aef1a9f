// Pushes what has changed to the callers that have sent <subscribe/>.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "daemon/daemon.h"
#include "net/rpc_socket.h"

namespace divvy {

// A subscriber that is slow to read skips updates, and is then sent the newest state.
class Subscriptions {
public:
    explicit Subscriptions(Daemon& daemon) : daemon_{daemon}, timer_{daemon.loop()} {}

    void add(const std::weak_ptr<RpcPeer>& peer, int seen_message, bool has_password);

    // The next update goes out soon, and not only when the second is over.
    void hurry();

private:
    struct Subscriber {
        std::weak_ptr<RpcPeer> peer;
        int seen_message = 0;
        bool has_password = false;
        std::vector<std::string> sent;  // each part as it was
    };

    void publish();
    void update(Subscriber& subscriber, const std::vector<std::string>& parts);

    Daemon& daemon_;
    Timer timer_;
    std::vector<Subscriber> subscribers_;
    bool is_hurried_ = false;
};

}  // namespace divvy

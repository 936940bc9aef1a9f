#include "views/widgets/page.h"

namespace divvy::manager {

Handler Page::add_follower(const Handler& update) {
    return [this, &follower = followers_.emplace_back(Follower{update})] {
        follower.is_behind = !isVisible();
        if (!follower.is_behind) follower.update();
    };
}

void Page::follow(std::initializer_list<void (Mirror::*)()> changes, const Handler& update) {
    const Handler notify = add_follower(update);
    for (const auto change : changes) connect(&desk_.client(), change, this, notify);
    connect(&desk_.session, &Session::state_changed, this, notify);
}

void Page::repeat(Seconds interval, const Handler& update) {
    auto* const timer = new QTimer{this};
    const Handler notify = add_follower(update);
    connect(timer, &QTimer::timeout, this, notify);
    connect(&desk_.session, &Session::state_changed, this, notify);
    timer->start(std::chrono::duration_cast<std::chrono::milliseconds>(interval));
}

void Page::showEvent(QShowEvent* /*event*/) {
    for (Follower& follower : followers_) {
        if (std::exchange(follower.is_behind, false)) follower.update();
    }
}

}  // namespace divvy::manager

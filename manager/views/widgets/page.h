// What the window's pages are given, and their base. A page that is hidden does no work.
#pragma once

#include <QWidget>
#include <list>

#include "connection/config_editor.h"
#include "views/widgets/widgets.h"

namespace divvy::manager {

struct Desk {
    Session& session;
    ConfigEditor& editor;
    std::function<void(const QString&)> complain;

    const Mirror& client() const { return session.client(); }
};

class Page : public QWidget {
protected:
    explicit Page(Desk desk) : desk_{std::move(desk)} {}

    // Each calls `update` while the page is shown, and catches up when it is shown again.
    void follow(std::initializer_list<void (Mirror::*)()> changes, const Handler& update);
    void repeat(Seconds interval, const Handler& update);

    void showEvent(QShowEvent* event) override;

    Desk desk_;

private:
    struct Follower {
        Handler update;
        bool is_behind = true;
    };

    Handler add_follower(const Handler& update);

    std::list<Follower> followers_;
};

}  // namespace divvy::manager

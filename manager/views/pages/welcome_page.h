// What the window shows until a client has answered: why none does, and what can be done.
#pragma once

#include "connection/launcher.h"
#include "views/widgets/page.h"

namespace divvy::manager {

class WelcomePage : public Page {
public:
    WelcomePage(const Desk& desk, Launcher& launcher, QAction* choose_computer);

private:
    void refresh();

    Launcher& launcher_;
    QLabel* title_ = heading({}, 1.6);
    QLabel* text_ = paragraph();
    QWidget* offers_ = new QWidget;
    QPushButton* choose_;
};

}  // namespace divvy::manager

// The window: the computers at its side, their pages, banners for what is wrong, and the status
// bar.
#pragma once

#include "views/computer_list.h"
#include "views/page_tabs.h"
#include "views/widgets/panel.h"

namespace divvy::manager {

class MainWindow : public QMainWindow {
public:
    MainWindow(Farm& farm, const Overview& overview, Launcher& launcher, QSettings& settings);
    ~MainWindow() override;

protected:
    void closeEvent(QCloseEvent* event) override;
    void showEvent(QShowEvent* event) override;
    void hideEvent(QHideEvent* event) override;

private:
    void lay_out();
    void add_status_bar();
    void refresh();
    void remember_shown();
    void show_pages_or_welcome(Session* one);
    void show_banners(const Session* one);

    FarmDesk desk_;
    Launcher& launcher_;
    QSettings& settings_;
    Commands* commands_;
    ComputerList* computers_;
    PageTabs* pages_;
    QStackedWidget* stack_ = new QStackedWidget;
    QWidget* welcome_ = nullptr;
    int welcome_for_ = 0;
    Banner* demo_;
    Banner* lost_;
    Banner* bad_config_ = new Banner;
    Banner* complaint_;
    QLabel* connection_ = plain_label();
};

}  // namespace divvy::manager

// The window: banners for what is wrong, the pages, and the status bar.
#pragma once

#include <QStackedWidget>
#include <QTabWidget>

#include "connection/launcher.h"
#include "views/pages/commands.h"
#include "views/widgets/panel.h"

namespace divvy::manager {

class MainWindow : public QMainWindow {
public:
    MainWindow(Session& session, ConfigEditor& editor, Launcher& launcher, QSettings& settings);
    ~MainWindow() override;

protected:
    void closeEvent(QCloseEvent* event) override;
    void showEvent(QShowEvent* event) override;
    void hideEvent(QHideEvent* event) override;

private:
    void add_pages();
    void add_status_bar();
    void follow_session();
    void count_notices();

    Desk desk_;
    QSettings& settings_;
    Commands* commands_;
    QStackedWidget* stack_ = new QStackedWidget;
    QTabWidget* pages_ = new QTabWidget;
    QWidget* notices_ = nullptr;
    Banner* lost_;
    Banner* bad_config_ = new Banner;
    Banner* complaint_;
    QLabel* connection_ = plain_label();
    QString computer_;
};

}  // namespace divvy::manager

// The window's menus, and those of their commands that pages and the tray offer too.
#pragma once

#include <QMainWindow>

#include "views/widgets/page.h"

namespace divvy::manager {

class Commands : public QObject {
public:
    Commands(Desk desk, QSettings& settings, QMainWindow* window);

    QAction* add_project = nullptr;
    QAction* choose_computer = nullptr;
    QAction* undo = nullptr;
    QAction* rules = nullptr;
    QAction* quit = nullptr;
    QMenu* account_manager = nullptr;
    QMenu* view = nullptr;
    QList<QAction*> modes;
    QList<QAction*> snoozes;

private:
    // One that is greyed out without a connection.
    QAction* client_command(const QString& text, const Handler& handler,
                            const QKeySequence& keys = {});
    Handler ordering(std::initializer_list<const char*> names);

    void add_file_menu(QMenu* menu);
    void add_edit_menu(QMenu* menu);
    void add_activity_menu(QMenu* menu);
    void add_settings_menu(QMenu* menu);
    void add_themes(QMenu* menu);
    void list_computers(QMenu* menu);
    void fill_account_manager_menu();
    void review();

    Desk desk_;
    QSettings& settings_;
    QMainWindow* window_;
    QList<QAction*> needing_client_;
    QAction* redo_ = nullptr;
};

}  // namespace divvy::manager

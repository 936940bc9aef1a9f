// A page that is a table, under a bar with its commands and filters.
#pragma once

#include <QToolBar>

#include "connection/calls.h"
#include "views/widgets/page.h"
#include "views/widgets/table_view.h"

class QHBoxLayout;
class QMenu;

namespace divvy::manager {

class ListPage : public Page {
protected:
    ListPage(const Desk& desk, Table* table, const QString& name, const QString& when_empty);

    // In the table's context menu and, unless it is `rare`, in the bar. `applies` is asked
    // whenever the rows or the selection change.
    enum class Use { common, rare };
    QAction* add_command(const QString& text, const Handler& handler,
                         const std::function<bool()>& applies, const QKeySequence& keys = {},
                         Use use = Use::common);

    void add_to_bar(QAction* command);
    void add_filter(QWidget* filter);
    void review_commands();

    TableView* view_;
    QToolBar* bar_ = new QToolBar;

private:
    QMenu* sorting_menu();

    QHBoxLayout* top_;
    std::vector<std::pair<QAction*, std::function<bool()>>> commands_;
};

template <class Row>
class ListPageOf : public ListPage {
protected:
    using Test = std::function<bool(const Row&)>;

    ListPageOf(const Desk& desk, TableOf<Row>* table, const QString& name,
               const QString& when_empty)
        : ListPage{desk, table, name, when_empty}, table_{table} {}

    Rows<Row> selected(const Test& test = {}) const {
        Rows<Row> rows = view_->selection_in(table_);
        if (test) std::erase_if(rows, [&](const auto& row) { return !test(*row); });
        return rows;
    }

    std::function<bool()> any(const Test& test = {}) const {
        return [this, test] { return !selected(test).empty(); };
    }

    std::function<bool()> one(const Test& test = {}) const {
        return
            [this, test] { return view_->selected_rows().size() == 1 && !selected(test).empty(); };
    }

    // Returns a function that makes the call for each of the rows.
    Handler ordering(std::string_view call, const Rows<Row>& rows) const {
        return [this, call, rows] {
            std::vector<std::string> calls;
            for (const auto& row : rows) calls.push_back(call_on(call, *row));
            desk_.session.order(calls);
        };
    }

    // A command that makes the call for each selected row that passes the test.
    QAction* add_order(const QString& text, std::string_view call, const Test& test = {},
                       Use use = Use::common) {
        return add_command(
            text, [this, call, test] { ordering(call, selected(test))(); }, any(test), {}, use);
    }

    void show_rows(const Rows<Row>& rows) {
        table_->set_rows(rows);
        review_commands();
    }

    TableOf<Row>* table_;
};

}  // namespace divvy::manager

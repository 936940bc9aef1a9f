// Every table passes Qt's model tester, and shows what a plain sort and filter would.
#include <gmock/gmock.h>

#include <QAbstractItemModelTester>
#include <QItemSelectionModel>
#include <QSignalSpy>
#include <random>

#include "models/columns.h"
#include "models/forms/form.h"

namespace divvy::manager {
namespace {

using Random = std::mt19937;

int below(Random& random, std::size_t bound) {
    return static_cast<int>(random() % bound);
}

QStringList texts_in(const Table& table) {
    QStringList cells;
    for (int row = 0; row < table.rowCount(); ++row) {
        for (int column = 0; column < table.columnCount(); ++column)
            cells << table.index(row, column).data().toString();
    }
    return cells;
}

template <class Row>
void disturb(Rows<Row>& rows, Random& random, const std::function<Row(const QString&, int)>& make) {
    const int kind = rows.empty() ? 0 : below(random, 4);
    for (int count = below(random, 4); count >= 0 && (kind == 0 || !rows.empty()); --count) {
        const auto place = rows.begin() + below(random, rows.size() + (kind == 0 ? 1 : 0));
        const QString key = kind == 0 ? QString::number(random()) : (*place)->key;
        const auto fresh = std::make_shared<Row>(make(key, below(random, 8)));
        if (kind == 0) rows.insert(place, fresh);
        if (kind == 1) rows.erase(place);
        if (kind > 1) *place = fresh;
    }
}

// After each change the table must equal one that was given only the outcome, and the selection
// must still be on the same row.
template <class Row>
void exercise(const std::function<TableOf<Row>*(QObject*)>& make_table,
              const std::function<Row(const QString&, int)>& make_row) {
    QObject owner;
    TableOf<Row>* const table = make_table(&owner);
    const QAbstractItemModelTester tester{table,
                                          QAbstractItemModelTester::FailureReportingMode::Fatal};
    QItemSelectionModel selection{table};
    Random random{7};
    Rows<Row> rows;
    std::pair<int, Qt::SortOrder> order{-1, Qt::AscendingOrder};
    QString words;
    for (int step = 0; step < 300; ++step) {
        QString chosen;
        if (table->rowCount() > 0) {
            const int row = below(random, table->rowCount());
            selection.select(table->index(row, 0),
                             QItemSelectionModel::ClearAndSelect | QItemSelectionModel::Rows);
            chosen = table->row(row)->key;
        }
        if (step % 10 == 0)
            order = {below(random, table->columnCount()),
                     static_cast<Qt::SortOrder>(below(random, 2))};
        if (step % 10 == 0) table->sort(order.first, order.second);
        if (step % 25 == 0) table->search(words = step % 50 == 0 ? "" : "1");
        disturb(rows, random, make_row);
        table->set_rows(rows);

        TableOf<Row>* const expected = make_table(&owner);
        expected->sort(order.first, order.second);
        expected->search(words);
        expected->set_rows(rows);
        ASSERT_EQ(texts_in(*table), texts_in(*expected)) << "step " << step;
        for (int row = 0; row < table->rowCount(); ++row)
            ASSERT_EQ(selection.isRowSelected(row), table->row(row)->key == chosen)
                << "step " << step;
    }
}

TaskRow task_named(const QString& key, int figure) {
    return {.key = key,
            .name = key,
            .state = static_cast<ResultState>(figure),
            .is_running = figure % 2 == 0,
            .fraction_done = figure / 8.0,
            .remaining = Seconds{figure}};
}

TEST(Tables, OfTasks) {
    const ClientStatus client;
    exercise<TaskRow>([&](QObject* owner) { return task_table(client, owner); }, task_named);
}

TEST(Tables, OfProjects) {
    exercise<ProjectRow>(project_table, [](const QString& key, int figure) {
        return ProjectRow{
            .key = key, .name = key, .user_credit = 1.0 * figure, .is_suspended = figure > 5};
    });
}

TEST(Tables, OfTransfers) {
    const ClientStatus client;
    exercise<TransferRow>([&](QObject* owner) { return transfer_table(client, owner); },
                          [](const QString& key, int figure) {
                              return TransferRow{
                                  .key = key, .name = key, .size = 8, .done = 1.0 * figure};
                          });
}

TEST(Tables, OfMessages) {
    exercise<MessageRow>(message_table, [](const QString& key, int figure) {
        return MessageRow{.key = key, .number = figure, .text = key};
    });
}

TEST(Tables, OfRules) {
    const std::vector<Field> fields{{"name", "Name"}, amount_field("percent", "Percent", {})};
    exercise<RuleRow>(
        [&](QObject* owner) { return rule_table(fields, owner); },
        [](const QString& key, int figure) {
            return RuleRow{
                key, {}, {{"name", key.toStdString()}, {"percent", std::to_string(figure)}}};
        });
}

class TaskTable : public testing::Test {
protected:
    TaskTable() {
        for (const auto& [name, left] : {std::pair{"b", 100}, {"A", 20}, {"c", 3}}) {
            rows.push_back(
                std::make_shared<TaskRow>(TaskRow{.key = name,
                                                  .name = name,
                                                  .waits_because = QString{"it waits for "} + name,
                                                  .state = ResultState::ready,
                                                  .remaining = Seconds{left}}));
        }
        table->set_rows(rows);
    }

    QString names() const {
        QString all;
        for (int row = 0; row < table->rowCount(); ++row) all += table->row(row)->name;
        return all;
    }

    ClientStatus client;
    QObject owner;
    TableOf<TaskRow>* table = task_table(client, &owner);
    Rows<TaskRow> rows;
};

TEST_F(TaskTable, SortsTimesAsNumbersAndNamesWithoutCase) {
    constexpr int left = 6;
    table->sort(left, Qt::AscendingOrder);
    EXPECT_EQ(names(), "cAb");
    table->sort(table->columnCount() - 1, Qt::DescendingOrder);
    EXPECT_EQ(names(), "cbA");
}

TEST_F(TaskTable, TheFilterNeedsEveryWordInAnyColumn) {
    table->search("WAITING for b");
    EXPECT_EQ(names(), "b");
}

TEST_F(TaskTable, ProgressTouchesOnlyItsOwnRow) {
    const QSignalSpy moves{table, &Table::layoutChanged};
    const QSignalSpy changes{table, &Table::dataChanged};
    TaskRow further = *rows[1];
    further.fraction_done = 0.5;
    rows[1] = std::make_shared<TaskRow>(further);
    table->set_rows(rows);

    EXPECT_TRUE(moves.empty());
    ASSERT_FALSE(changes.empty());
    for (const QList<QVariant>& change : changes)
        EXPECT_EQ(change[0].toModelIndex().row() + change[1].toModelIndex().row(), 2);
}

TEST_F(TaskTable, SurvivesAClientThatListsATaskTwice) {
    const QAbstractItemModelTester tester{table,
                                          QAbstractItemModelTester::FailureReportingMode::Fatal};
    table->set_rows({rows[0], rows[0], rows[2]});
    EXPECT_EQ(names(), "bbc");
    table->set_rows({rows[2], rows[0]});
    EXPECT_EQ(names(), "cb");
}

}  // namespace
}  // namespace divvy::manager

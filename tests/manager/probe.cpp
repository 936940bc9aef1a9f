#include "probe.h"

#include <QAccessible>
#include <QApplication>
#include <QClipboard>
#include <QComboBox>
#include <QElapsedTimer>
#include <QJsonArray>
#include <QJsonDocument>
#include <QJsonObject>
#include <QLabel>
#include <QListWidget>
#include <QLocalServer>
#include <QLocalSocket>
#include <QMenu>
#include <QMenuBar>
#include <QScrollArea>
#include <QTableView>
#include <QTextEdit>
#include <QTimer>

// The Qt that is built for Windows has no test library.
#ifdef QT_TESTLIB_LIB
#include <QAbstractItemModelTester>
#endif

namespace {

QJsonArray place_of(const QWidget* widget, const QRect& rect) {
    const QPoint corner = widget->mapToGlobal(rect.topLeft());
    const double scale = widget->devicePixelRatio();
    return {scale * corner.x(), scale * corner.y(), scale * rect.width(), scale * rect.height()};
}

void describe_table(const QTableView* view, QJsonObject& out) {
    constexpr int most_rows = 400;
    const QAbstractItemModel* const model = view->model();
    QJsonArray rows;
    for (int row = 0; row < std::min(model->rowCount(), most_rows); ++row) {
        QJsonObject cells{
            {"place", place_of(view->viewport(), view->visualRect(model->index(
                                                     row, view->isColumnHidden(0) ? 1 : 0)))},
            {"selected", view->selectionModel()->isRowSelected(row)}};
        for (int column = 0; column < model->columnCount(); ++column)
            cells[model->headerData(column, Qt::Horizontal).toString()] =
                model->index(row, column).data().toString();
        rows << cells;
    }
    out["rows"] = rows;
    out["count"] = model->rowCount();
}

QJsonObject describe(QWidget* widget) {
    const QAccessibleInterface* const face = QAccessible::queryAccessibleInterface(widget);
    const auto* const label = qobject_cast<QLabel*>(widget);
    QStringList within;
    for (const QWidget* outer = widget->parentWidget(); outer != nullptr;
         outer = outer->parentWidget())
        within << outer->accessibleName();
    QJsonObject out{
        {"id",
         QString::number(QAccessible::uniqueId(QAccessible::queryAccessibleInterface(widget)))},
        {"kind", widget->metaObject()->className()},
        {"name", face->text(QAccessible::Name)},
        {"value", face->text(QAccessible::Value)},
        {"description", face->text(QAccessible::Description)},
        {"within", QJsonArray::fromStringList(within)},
        {"place", place_of(widget, widget->rect())},
        {"enabled", widget->isEnabled()},
        {"checked", face->state().checked != 0},
        {"focused", widget->hasFocus()},
        {"tabbable",
         (widget->focusPolicy() & Qt::TabFocus) != 0 && widget->focusProxy() == nullptr},
        {"is_markup", label != nullptr && label->textFormat() != Qt::PlainText &&
                          Qt::mightBeRichText(label->text())}};
    if (const auto* const table = qobject_cast<QTableView*>(widget)) describe_table(table, out);
    if (const auto* const text = qobject_cast<QTextEdit*>(widget)) out["html"] = text->toHtml();
    if (const auto* const box = qobject_cast<QComboBox*>(widget)) {
        QJsonArray choices;
        for (int i = 0; i < box->count(); ++i) choices << box->itemText(i);
        out["name"] = out["description"];
        out["choices"] = choices;
        out["value"] = box->currentText();
    }
    return out;
}

QJsonObject part_of(const QWidget* owner, const QString& kind, QString name, const QRect& rect,
                    bool is_enabled) {
    return {{"kind", kind},
            {"name", name.replace("&&", "\n").remove('&').replace('\n', '&')},
            {"place", place_of(owner, rect)},
            {"enabled", is_enabled}};
}

// The items of menus and lists, and the tabs, are no widgets.
void add_parts(const QWidget* widget, QJsonArray& all) {
    const auto* const menu = qobject_cast<const QMenu*>(widget);
    const auto* const bar = qobject_cast<const QMenuBar*>(widget);
    for (QAction* item :
         menu != nullptr || bar != nullptr ? widget->actions() : QList<QAction*>{}) {
        const QRect rect = menu != nullptr ? menu->actionGeometry(item) : bar->actionGeometry(item);
        QJsonObject part = part_of(widget, "MenuItem", item->text(), rect, item->isEnabled());
        part["checked"] = item->isChecked();
        all << part;
    }
    const auto* const tabs = qobject_cast<const QTabBar*>(widget);
    for (int i = 0; tabs != nullptr && i < tabs->count(); ++i) {
        if (tabs->isTabVisible(i))
            all << part_of(widget, "Tab", tabs->tabText(i), tabs->tabRect(i), true);
    }
    const auto* const list = qobject_cast<const QListWidget*>(widget);
    for (int i = 0; list != nullptr && i < list->count(); ++i)
        all << part_of(list->viewport(), "ListItem", list->item(i)->text(),
                       list->visualItemRect(list->item(i)), true);
}

// What takes input: a menu, else a dialog, else the window.
QWidget* front_window() {
    if (QWidget* const popup = QApplication::activePopupWidget()) return popup;
    if (QWidget* const dialog = QApplication::activeModalWidget()) return dialog;
    for (const char* kind : {"QDialog", "QMainWindow"}) {
        for (QWidget* window : QApplication::topLevelWidgets()) {
            if (window->inherits(kind) && window->isVisible()) return window;
        }
    }
    return nullptr;
}

// Without a window manager, nobody else gives a window the focus.
QJsonArray look() {
    QJsonArray all;
    QApplication::sendPostedEvents(nullptr, QEvent::LayoutRequest);
    QWidget* const window = front_window();
    if (window == nullptr) return all;
    if (window->windowType() != Qt::Popup && !window->isActiveWindow()) window->activateWindow();
    for (QWidget* widget : QWidgetList{window} + window->findChildren<QWidget*>()) {
        if (!widget->isVisible() || widget->window() != window) continue;
        all << describe(widget);
        add_parts(widget, all);
    }
    return all;
}

void scroll_to(const QString& id) {
    auto* const widget =
        qobject_cast<QWidget*>(QAccessible::accessibleInterface(id.toUInt())->object());
    for (QWidget* outer = widget; outer != nullptr; outer = outer->parentWidget()) {
        if (auto* const area = qobject_cast<QScrollArea*>(outer)) area->ensureWidgetVisible(widget);
    }
}

class Probe : public QObject {
public:
    explicit Probe(const QString& socket) {
        connect(&server_, &QLocalServer::newConnection, this, [this] {
            QLocalSocket* const test = server_.nextPendingConnection();
            connect(test, &QLocalSocket::readyRead, this, [this, test] {
                while (test->canReadLine()) {
                    const QJsonArray reply{
                        answer(QJsonDocument::fromJson(test->readLine()).array())};
                    test->write(QJsonDocument{reply}.toJson(QJsonDocument::Compact) + '\n');
                }
            });
        });
        // On Windows this may already announce a connection.
        server_.listen(socket);
        pulse_.setTimerType(Qt::PreciseTimer);
        connect(&pulse_, &QTimer::timeout, this,
                [this] { longest_gap_ = std::max(longest_gap_, gap_.restart()); });
        if (qEnvironmentVariableIsEmpty("DIVVY_PROBE_IS_PASSIVE")) qApp->installEventFilter(this);
    }

#ifdef QT_TESTLIB_LIB
    bool eventFilter(QObject* object, QEvent* event) override {
        const auto* const view =
            event->type() == QEvent::Show ? qobject_cast<QTableView*>(object) : nullptr;
        if (view != nullptr && view->model()->findChild<QAbstractItemModelTester*>() == nullptr) {
            new QAbstractItemModelTester{view->model(),
                                         QAbstractItemModelTester::FailureReportingMode::Fatal,
                                         view->model()};
            tested_ << view->accessibleName();
        }
        return false;
    }
#endif

private:
    QJsonValue answer(const QJsonArray& words) {
        const QString verb = words[0].toString();
        if (verb == "look") return QJsonObject{{"widgets", look()}};
        if (verb == "tested") return QJsonObject{{"tables", QJsonArray::fromStringList(tested_)}};
        if (verb == "clipboard") return QApplication::clipboard()->text();
        if (verb == "picture") return front_window()->grab().save(words[1].toString());
        if (verb == "colour") return QApplication::palette().color(QPalette::Window).lightness();
        if (verb == "title") return front_window()->windowTitle();
        if (verb == "scroll") scroll_to(words[1].toString());
        if (verb == "resize") front_window()->setGeometry(0, 0, words[1].toInt(), words[2].toInt());
        if (verb == "close") QTimer::singleShot(0, front_window(), &QWidget::close);
        if (verb == "rest") pulse_.stop();
        if (verb != "stall") return true;
        // In milliseconds, since the last time that it was asked for.
        gap_.start();
        pulse_.start(1);
        return std::exchange(longest_gap_, 0);
    }

    QLocalServer server_;
    QStringList tested_;
    QTimer pulse_;
    QElapsedTimer gap_;
    qint64 longest_gap_ = 0;
};

}  // namespace

QObject* ProbePlugin::create(const QString& /*name*/, const QString& socket) {
    return new Probe{socket};
}

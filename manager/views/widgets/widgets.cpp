#include "views/widgets/widgets.h"

#include <QDesktopServices>
#include <QDialogButtonBox>
#include <QFormLayout>
#include <QMessageBox>
#include <QScrollArea>

#include "models/plain_text.h"
#include "views/widgets/theme.h"

namespace divvy::manager {

QLabel* plain_label(const QString& text) {
    auto* const label = new QLabel;
    label->setTextFormat(Qt::PlainText);
    label->setText(text);
    return label;
}

QLabel* paragraph(const QString& text) {
    QLabel* const label = plain_label(text);
    label->setWordWrap(true);
    return label;
}

QLabel* faint(QLabel* label) {
    label->setForegroundRole(QPalette::PlaceholderText);
    return label;
}

QLabel* heading(const QString& text, double scale) {
    QLabel* const label = paragraph(text);
    QFont font = label->font();
    font.setBold(true);
    font.setPointSizeF(font.pointSizeF() * scale);
    label->setFont(font);
    return label;
}

QLabel* alarm_paragraph() {
    QLabel* const label = paragraph();
    QPalette palette = label->palette();
    palette.setColor(QPalette::WindowText, alarm_colour(palette));
    label->setPalette(palette);
    return label;
}

// On Linux, Qt gives a screen reader the current choice in place of the name.
QComboBox* choice_box(const QString& name, const QStringList& choices) {
    auto* const box = new QComboBox;
    box->setAccessibleName(name);
    box->setAccessibleDescription(name);
    box->addItems(choices);
    return box;
}

QWidget* swatch(const QColor& colour) {
    auto* const square = new QWidget;
    QPalette palette;
    palette.setColor(QPalette::Window, colour);
    square->setPalette(palette);
    square->setAutoFillBackground(true);
    square->setFixedSize(em(square) * 3 / 4, em(square) * 3 / 4);
    return square;
}

QPushButton* button(const QString& text, const Handler& on_click) {
    auto* const made = new QPushButton{text};
    made->setAutoDefault(false);
    QObject::connect(made, &QPushButton::clicked, made, on_click);
    return made;
}

QPushButton* button_for(QAction* command) {
    QPushButton* const made = button({}, [command] { command->trigger(); });
    const auto follow = [made, command] {
        made->setText(caption(command->iconText()));
        made->setToolTip(tool_tip(command->toolTip()));
        made->setEnabled(command->isEnabled());
    };
    QObject::connect(command, &QAction::changed, made, follow);
    follow();
    return made;
}

QAction* action(const QString& text, QObject* parent, const Handler& on_trigger,
                const QKeySequence& keys) {
    auto* const made = new QAction{text, parent};
    made->setShortcut(keys);
    QObject::connect(made, &QAction::triggered, made, on_trigger);
    return made;
}

QWidget* scrolling(QWidget* content) {
    auto* const scroller = new QScrollArea;
    scroller->setWidget(content);
    scroller->setWidgetResizable(true);
    scroller->setFrameShape(QFrame::NoFrame);
    scroller->setFocusPolicy(Qt::NoFocus);
    return scroller;
}

int em(const QWidget* widget) {
    return widget->fontMetrics().height();
}

void remove_children(QWidget* widget) {
    delete widget->layout();
    qDeleteAll(widget->findChildren<QWidget*>(Qt::FindDirectChildrenOnly));
}

void present(QDialog* dialog) {
    dialog->setAttribute(Qt::WA_DeleteOnClose);
    dialog->open();
}

void confirm(QWidget* parent, const QString& question, const QString& consequence,
             const QString& verb, const Handler& on_yes) {
    auto* const box = new QMessageBox{QMessageBox::Warning, verb, {}, QMessageBox::Cancel, parent};
    box->setTextFormat(Qt::PlainText);
    box->setText(question + "\n\n" + consequence);
    QObject::connect(box->addButton(verb, QMessageBox::DestructiveRole), &QPushButton::clicked,
                     parent, on_yes);
    box->setDefaultButton(QMessageBox::Cancel);
    present(box);
}

void show_properties(QWidget* parent, const QString& title, const Properties& properties) {
    auto* const dialog = new QDialog{parent};
    dialog->setWindowTitle(title);
    auto* const lines = new QFormLayout{dialog};
    lines->setHorizontalSpacing(em(dialog));
    for (const auto& [label, text] : properties) {
        QLabel* const value = paragraph(text);
        value->setTextInteractionFlags(Qt::TextSelectableByMouse);
        value->setMinimumWidth(22 * em(dialog));
        lines->addRow(faint(plain_label(label)), value);
    }
    auto* const buttons = new QDialogButtonBox{QDialogButtonBox::Close};
    QObject::connect(buttons, &QDialogButtonBox::rejected, dialog, &QDialog::reject);
    lines->addRow(buttons);
    present(dialog);
}

void open_link(const QString& url) {
    if (const std::optional<QUrl> address = web_url(url)) QDesktopServices::openUrl(*address);
}

}  // namespace divvy::manager

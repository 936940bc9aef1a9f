#include "views/dialogs/form_dialog.h"

#include <QPointer>
#include <QProgressBar>

#include "connection/text.h"

namespace divvy::manager {

FormDialog::FormDialog(QWidget* parent, const QString& title) : QDialog{parent} {
    setWindowTitle(title);
    auto* const progress = new QProgressBar;
    progress->setRange(0, 0);
    progress->setAccessibleName(Tr::tr("Waiting for an answer"));
    progress_ = progress;
    (new QVBoxLayout{body_})->setContentsMargins({});
    auto* const column = new QVBoxLayout{this};
    column->addWidget(body_, 1);
    for (QWidget* widget : QWidgetList{objection_, progress_, buttons_}) column->addWidget(widget);
    connect(buttons_, &QDialogButtonBox::accepted, this, &QDialog::accept);
    connect(buttons_, &QDialogButtonBox::rejected, this, &QDialog::reject);
    object({});
}

void FormDialog::add(QWidget* widget, int stretch) {
    static_cast<QVBoxLayout*>(body_->layout())->addWidget(widget, stretch);
}

void FormDialog::object(const QString& text) {
    objection_->setText(text);
    objection_->setVisible(!text.isEmpty());
    progress_->hide();
    body_->setEnabled(true);
    ok_button()->setEnabled(true);
    ok_button()->setDefault(true);
    if (!text.isEmpty())
        resize(size().expandedTo({0, layout()->totalMinimumHeightForWidth(width())}));
}

Done FormDialog::waiting() {
    const QPointer<QWidget> focus = focusWidget();
    object({});
    progress_->show();
    // The focus must not land on Cancel, where a second Enter would give up.
    setFocus();
    body_->setEnabled(false);
    ok_button()->setEnabled(false);
    return [self = QPointer{this}, focus](const Result<>& outcome) {
        if (self.isNull()) return;
        self->object(outcome ? QString{} : qt(outcome.error()));
        if (!focus.isNull()) focus->setFocus();
        if (outcome) self->done(Accepted);
    };
}

void FormDialog::accept() {
    on_ok();
}

}  // namespace divvy::manager

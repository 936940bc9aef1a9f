// A dialog whose OK may take a while and may be refused. It then says why, and keeps what was
// typed.
#pragma once

#include <QDialogButtonBox>
#include <QVBoxLayout>

#include "connection/settings_file.h"
#include "views/widgets/widgets.h"

namespace divvy::manager {

class FormDialog : public QDialog {
public:
    FormDialog(QWidget* parent, const QString& title);

    void add(QWidget* widget, int stretch = 0);
    QDialogButtonBox* buttons() const { return buttons_; }
    QPushButton* ok_button() const { return buttons_->button(QDialogButtonBox::Ok); }

    // An empty text takes it back. Either way the dialog can be used again.
    void object(const QString& text);

    // Returns a callback. The dialog waits for that, and then closes or shows the error.
    Done waiting();

    Handler on_ok;

    void accept() override;

private:
    QWidget* body_ = new QWidget;
    QLabel* objection_ = alarm_paragraph();
    QWidget* progress_;
    QDialogButtonBox* buttons_ =
        new QDialogButtonBox{QDialogButtonBox::Ok | QDialogButtonBox::Cancel};
};

}  // namespace divvy::manager

#include "views/dialogs/computer_dialog.h"

#include <QCheckBox>
#include <QFormLayout>
#include <QLineEdit>

#include "connection/text.h"
#include "views/dialogs/form_dialog.h"

namespace divvy::manager {
namespace {

class ComputerDialog : public FormDialog {
public:
    ComputerDialog(Session& session, QSettings& settings, QWidget* parent)
        : FormDialog{parent, Tr::tr("Connect to a computer")}, settings_{settings} {
        address_->setEditable(true);
        address_->setCompleter(nullptr);
        address_->setInsertPolicy(QComboBox::NoInsert);
        password_->setEchoMode(QLineEdit::Password);
        auto* const form = new QWidget;
        auto* const rows = new QFormLayout{form};
        rows->setContentsMargins({});
        rows->addRow(address_->accessibleName(), address_);
        rows->addRow(Tr::tr("Password"), password_);
        rows->addRow(QString{}, keeps_password_);
        add(form);
        add(faint(paragraph(
            Tr::tr("The password is in gui_rpc_auth.cfg in the client's data directory. Another "
                   "computer must also list this one in its remote_hosts.cfg. A port goes after a "
                   "colon."))));
        for (const Computer& computer : remembered_computers(settings))
            address_->addItem(computer.address());
        if (address_->findText(Computer{}.address()) < 0) address_->addItem(Computer{}.address());
        address_->setCurrentText(session.computer().address());
        connect(address_, &QComboBox::currentTextChanged, this, [this] { recall_password(); });
        recall_password();
        buttons()->addButton(button(Tr::tr("Forget this one"), [this] { forget_shown(); }),
                             QDialogButtonBox::ResetRole);
        ok_button()->setText(Tr::tr("Connect"));
        on_ok = [this, &session] { connect_to_shown(session); };
        setMinimumWidth(30 * em(this));
        session.state() == Session::State::refused ? password_->setFocus() : address_->setFocus();
    }

private:
    // One computer's password never goes to another.
    void recall_password() {
        const std::vector<Computer> known = remembered_computers(settings_);
        const auto found =
            std::ranges::find(known, address_->currentText().trimmed(), &Computer::address);
        const bool is_kept = found != known.end() && found->password;
        if (is_kept || std::exchange(is_recalled_, false)) {
            password_->setText(is_kept ? *found->password : QString{});
            keeps_password_->setChecked(is_kept);
        }
        is_recalled_ = is_kept;
    }

    void forget_shown() {
        forget(settings_, address_->currentText().trimmed());
        address_->removeItem(address_->findText(address_->currentText().trimmed()));
        recall_password();
    }

    void connect_to_shown(Session& session) {
        Result<Computer> computer = computer_at(address_->currentText());
        if (!computer) return object(qt(computer.error()));
        Computer kept = *computer;
        if (!password_->text().isEmpty()) computer->password = password_->text();
        if (keeps_password_->isChecked()) kept.password = computer->password;
        remember(settings_, kept);
        session.connect_to(*computer);
        done(Accepted);
    }

    QSettings& settings_;
    QComboBox* address_ = choice_box(Tr::tr("Name or address"));
    QLineEdit* password_ = new QLineEdit;
    QCheckBox* keeps_password_ = new QCheckBox{Tr::tr("Remember the password, unencrypted")};
    bool is_recalled_ = false;
};

}  // namespace

void ask_for_computer(Session& session, QSettings& settings, QWidget* parent) {
    present(new ComputerDialog{session, settings, parent});
}

}  // namespace divvy::manager

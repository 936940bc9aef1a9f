#include "views/dialogs/join_dialog.h"

#include <QCheckBox>
#include <QFormLayout>
#include <QLineEdit>
#include <QListWidget>
#include <QPlainTextEdit>

#include "connection/calls.h"
#include "connection/enrolment.h"
#include "connection/text.h"
#include "model/base/names.h"
#include "models/known_sites.h"
#include "models/plain_text.h"
#include "views/dialogs/form_dialog.h"

namespace divvy::manager {
namespace {

class LoginDialog : public FormDialog {
public:
    LoginDialog(const Desk& desk, QWidget* parent, Site site)
        : FormDialog{parent, site.name}, site_{std::move(site)} {
        add(heading(site_.name, 1.25));
        add(faint(paragraph(site_.url)));
        auto* const terms =
            new QPlainTextEdit{site_.terms.contains('<') ? words_in(site_.terms) : site_.terms};
        terms->setReadOnly(true);
        terms->setAccessibleName(Tr::tr("Terms of use"));
        add(terms, 1);
        add(consent_);
        for (QWidget* widget : QWidgetList{terms, consent_})
            widget->setVisible(!site_.terms.isEmpty());
        add(account_form());
        ok_button()->setText(site_.is_account_manager ? Tr::tr("Join") : Tr::tr("Add"));
        on_ok = [this, &session = desk.session] {
            if (!objection().isEmpty()) return object(objection());
            join(session, site_,
                 {kind(), name_->text().trimmed(), password_->text(),
                  public_name_->text().trimmed(), consent_->isChecked()},
                 this, waiting());
        };
        setMinimumWidth(30 * em(this));
        name_->setFocus();
    }

private:
    Login::Kind kind() const { return static_cast<Login::Kind>(kind_->currentData().toInt()); }

    QWidget* account_form() {
        kind_->addItem(Tr::tr("I have one"), static_cast<int>(Login::Kind::existing));
        if (site_.takes_new_accounts)
            kind_->addItem(Tr::tr("Make a new one"), static_cast<int>(Login::Kind::fresh));
        kind_->addItem(Tr::tr("I have its key"), static_cast<int>(Login::Kind::key));
        password_->setEchoMode(QLineEdit::Password);
        repeated_->setEchoMode(QLineEdit::Password);
        auto* const form = new QWidget;
        auto* const rows = new QFormLayout{form};
        rows->setContentsMargins(0, em(this) / 2, 0, 0);
        rows->addRow(kind_->accessibleName(), kind_);
        rows->addRow(site_.uses_user_name ? Tr::tr("User name") : Tr::tr("E-mail address"), name_);
        rows->addRow(Tr::tr("Password"), password_);
        rows->addRow(Tr::tr("Password again"), repeated_);
        rows->addRow(Tr::tr("Name for others to see"), public_name_);
        rows->setRowVisible(kind_, !site_.is_account_manager);
        const auto suit_kind = [this, rows] {
            rows->setRowVisible(name_, kind() != Login::Kind::key);
            rows->setRowVisible(repeated_, kind() == Login::Kind::fresh);
            rows->setRowVisible(public_name_, kind() == Login::Kind::fresh);
            static_cast<QLabel*>(rows->labelForField(password_))
                ->setText(kind() == Login::Kind::key ? Tr::tr("Account key") : Tr::tr("Password"));
        };
        connect(kind_, &QComboBox::currentIndexChanged, this, suit_kind);
        suit_kind();
        return form;
    }

    QString objection() const {
        const bool is_fresh = kind() == Login::Kind::fresh;
        if (!site_.terms.isEmpty() && !consent_->isChecked())
            return Tr::tr("The site wants you to accept its terms of use.");
        if (password_->text().isEmpty() ||
            (kind() != Login::Kind::key && name_->text().trimmed().isEmpty()) ||
            (is_fresh && public_name_->text().trimmed().isEmpty())) {
            return Tr::tr("Fill in every field.");
        }
        if (is_fresh && password_->text() != repeated_->text())
            return Tr::tr("The two passwords differ.");
        if (is_fresh && password_->text().size() < site_.shortest_password)
            return Tr::tr("The password needs at least %1 characters.")
                .arg(site_.shortest_password);
        return {};
    }

    Site site_;
    QCheckBox* consent_ = new QCheckBox{Tr::tr("I accept these terms of use")};
    QComboBox* kind_ = choice_box(Tr::tr("Account"));
    QLineEdit* name_ = new QLineEdit;
    QLineEdit* password_ = new QLineEdit;
    QLineEdit* repeated_ = new QLineEdit;
    QLineEdit* public_name_ = new QLineEdit;
};

class SiteDialog : public FormDialog {
public:
    SiteDialog(Desk desk, QWidget* parent, SiteKind kind)
        : FormDialog{parent, kind == SiteKind::project ? Tr::tr("Add a project")
                                                       : Tr::tr("Join an account manager")},
          desk_{std::move(desk)},
          is_project_{kind == SiteKind::project} {
        list_->setAccessibleName(Tr::tr("Known sites"));
        address_->setAccessibleName(Tr::tr("Web address"));
        address_->setPlaceholderText("https://");
        add(paragraph(is_project_ ? Tr::tr("Choose a project, or type its web address.")
                                  : Tr::tr("An account manager adds projects for you. Choose one, "
                                           "or type its web address.")));
        add(list_, 1);
        add(address_);
        ok_button()->setText(Tr::tr("Next"));
        if (is_project_)
            buttons()->addButton(
                button(Tr::tr("Browse projects"), [] { open_link(project_list_url); }),
                QDialogButtonBox::HelpRole);
        connect(list_, &QListWidget::currentItemChanged, this, [this](const QListWidgetItem* item) {
            if (item != nullptr) address_->setText(item->data(Qt::UserRole).toString());
        });
        connect(list_, &QListWidget::itemDoubleClicked, this, [this] { look_up(); });
        on_ok = [this] { look_up(); };
        desk_.session.ask(call_of("get_all_projects_list"), this, [this](const Reply& reply) {
            offer(read_listed_sites(reply ? reply->root().child("projects") : XmlElement{},
                                    is_project_ ? "project" : "account_manager"));
        });
        resize(30 * em(this), 26 * em(this));
        address_->setFocus();
    }

private:
    bool is_attached(const QString& url) const {
        return std::ranges::any_of(desk_.client()->projects, [&](const auto& project) {
            return same_project(project->key.toStdString(), url.toStdString());
        });
    }

    void offer(std::vector<Link> sites) {
        if (sites.empty()) sites = is_project_ ? known_projects() : known_account_managers();
        for (const auto& [name, url] : sites) {
            if (!is_attached(url)) (new QListWidgetItem{name, list_})->setData(Qt::UserRole, url);
        }
        list_->sortItems();
    }

    void look_up() {
        const QString address = address_->text().trimmed();
        if (address.isEmpty()) return object(Tr::tr("Choose a site, or type its address."));
        if (is_attached(address))
            return object(Tr::tr("This computer already works for that project."));
        look_up_site(
            desk_.session, address, this, [this, done = waiting()](const Result<Site>& site) {
                if (site && !is_project_ && !site->is_account_manager)
                    return done(refusal(Tr::tr("That is a project, and no account manager.")));
                done(site.map([](const Site&) {}));
                if (site) present(new LoginDialog{desk_, parentWidget(), *site});
            });
    }

    Desk desk_;
    bool is_project_;
    QListWidget* list_ = new QListWidget;
    QLineEdit* address_ = new QLineEdit;
};

}  // namespace

void ask_to_join(const Desk& desk, QWidget* parent, SiteKind kind) {
    present(new SiteDialog{desk, parent, kind});
}

}  // namespace divvy::manager

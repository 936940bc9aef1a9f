#include "views/pages/gpus_page.h"

#include "connection/text.h"
#include "models/statuses.h"
#include "views/gpus/gpu_card.h"

namespace divvy::manager {

GpusPage::GpusPage(const Desk& desk, const QList<QAction*>& actions, QAction* add_project)
    : Page{desk}, hold_up_{new Banner} {
    auto* const invitation =
        new Banner{Tr::tr("Add a project…"), [add_project] { add_project->trigger(); }};
    invitation->say(
        Tr::tr("This computer works for no project yet. Each that you add gets a slider here."));
    no_projects_ = invitation;

    auto* const buttons = new QHBoxLayout{bar_};
    buttons->setContentsMargins({});
    buttons->addWidget(
        faint(paragraph(Tr::tr("Drag a slider to preview a share, and let go to apply it."))), 1);
    for (QAction* each : actions) buttons->addWidget(button_for(each));

    auto* const words = new QVBoxLayout{absence_};
    words->setContentsMargins(QMargins{3, 3, 3, 3} * em(this));
    for (QLabel* label : {absence_title_, absence_text_}) {
        label->setMaximumWidth(40 * em(this));
        words->addWidget(label);
    }

    auto* const content = new QWidget;
    auto* const column = new QVBoxLayout{content};
    column->setContentsMargins(QMargins{1, 1, 1, 1} * (em(this) * 3 / 4));
    column->setSpacing(em(this) * 3 / 4);
    for (QWidget* widget : QWidgetList{hold_up_, no_projects_, bar_, absence_})
        column->addWidget(widget);
    column->addLayout(list_);
    column->addStretch(1);
    auto* const whole = new QVBoxLayout{this};
    whole->setContentsMargins({});
    whole->addWidget(scrolling(content));

    follow({&Mirror::gpus_changed, &Mirror::projects_changed, &Mirror::status_changed,
            &Mirror::catalogue_changed},
           [this] { refresh(); });
}

// Cards outlast a loss of the connection, and so do their charts.
void GpusPage::refresh() {
    const Mirror& client = desk_.client();
    const bool is_known = !client->catalogue.version.isEmpty();
    const bool is_other = std::exchange(computer_, desk_.session.computer().address()) != computer_;
    const bool is_same = std::ranges::equal(cards_, client->gpus, {}, &GpuCard::id, &GpuReport::id);
    if (is_other || (!is_same && (is_known || !client->gpus.empty()))) {
        qDeleteAll(std::exchange(cards_, {}));
        for (const GpuReport& gpu : client->gpus)
            list_->addWidget(cards_.emplace_back(new GpuCard{desk_, gpu}));
    }
    for (std::size_t i = 0; i < client->gpus.size(); ++i) cards_[i]->follow(client->gpus[i]);
    // The only card fills the page.
    const bool is_alone =
        cards_.size() == 1 && !client->gpus.empty() && client->gpus[0].unused_because.empty();
    static_cast<QBoxLayout*>(list_->parent())->setStretchFactor(list_, is_alone ? 1000 : 0);
    hold_up_->say(hold_up());
    bar_->setVisible(!cards_.empty());
    no_projects_->setVisible(client->projects.empty() && !client->gpus.empty());
    absence_->setVisible(is_known && cards_.empty());
    if (cards_.empty()) explain_absence();
}

QString GpusPage::hold_up() const {
    const ClientStatus& status = desk_.client()->status;
    const int all = status.of(Activity::computing).suspend_reason;
    const int reason = all != 0 ? all : status.of(Activity::gpu).suspend_reason;
    if (reason == 0 || cards_.empty()) return {};
    return Tr::tr("GPU tasks are paused, because %1.").arg(suspension_text(reason));
}

void GpusPage::explain_absence() {
    const Catalogue& computer = desk_.client()->catalogue;
    if (desk_.session.is_divvy()) {
        absence_title_->setText(Tr::tr("No GPU was found"));
        absence_text_->setText(
            Tr::tr("Divvy finds cards through OpenCL and CUDA. Install your card's compute driver "
                   "and restart the client. CPU tasks run all the same."));
        return;
    }
    QStringList lines{
        Tr::tr(
            "This computer runs stock BOINC %1, which counts parts of a GPU but cannot hold a task "
            "to "
            "one. Run Divvy there to get sliders. All other pages and settings work as they are.")
            .arg(computer.version)};
    for (const VendorEntry& vendor : computer.vendors)
        lines << QString::number(vendor.count) + " × " + vendor.name;
    absence_title_->setText(Tr::tr("This client cannot share a GPU"));
    absence_text_->setText(lines.join("\n\n"));
}

}  // namespace divvy::manager

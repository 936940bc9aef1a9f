#include "views/dialogs/form_view.h"

#include <QCheckBox>
#include <QDoubleSpinBox>
#include <QLineEdit>

#include "connection/text.h"

namespace divvy::manager {
namespace {

QLabel* label_for(const Field& field, QWidget* editor) {
    QLabel* const label = plain_label(field.label);
    label->setBuddy(editor);
    return label;
}

QStringList labels_of(const Choices& choices) {
    QStringList labels;
    for (const Choice& choice : choices) labels << choice.label;
    return labels;
}

}  // namespace

FormView::FormView(std::vector<Field> fields, Record record)
    : fields_{std::move(fields)}, record_{std::move(record)} {
    grid_->setContentsMargins({});
    grid_->setHorizontalSpacing(em(this));
    grid_->setColumnStretch(1, 1);
    if (std::ranges::count(fields_, Field::Kind::text, &Field::kind) > 0)
        amounts_side_ = Qt::AlignLeft;
    for (const Field& field : fields_) {
        switch (field.kind) {
            case Field::Kind::flag: add_flag(field); break;
            case Field::Kind::amount: add_amount(field); break;
            case Field::Kind::choice:
            case Field::Kind::open_choice: add_choice(field); break;
            case Field::Kind::text:
            case Field::Kind::secret: add_text(field); break;
        }
    }
}

std::string FormView::value_of(const Field& field) const {
    return record_.contains(field.path) ? record_.at(field.path) : "";
}

// A choice that depended on the old value begins afresh.
void FormView::set(const Field& field, const std::string& value) {
    const Record old = record_;
    record_[field.path] = value;
    if (value.empty()) record_.erase(field.path);
    for (const auto& [box, other] : boxes_) {
        if (other == &field || labels_of(other->choices(old)) == labels_of(other->choices(record_)))
            continue;
        record_.erase(other->path);
        fill(box, *other);
    }
    if (on_change) on_change();
}

void FormView::add_row(const Field& field, QWidget* label, QWidget* editor) {
    const int row = grid_->rowCount();
    editor->setAccessibleName(field.label);
    grid_->addWidget(label, row, 0);
    grid_->addWidget(editor, row, 1,
                     field.kind == Field::Kind::amount ? amounts_side_ : Qt::Alignment{});
}

void FormView::add_flag(const Field& field) {
    auto* const box = new QCheckBox{field.label};
    box->setChecked(value_of(field) == "1");
    connect(box, &QCheckBox::toggled, this,
            [this, &field](bool is_on) { set(field, is_on ? "1" : "0"); });
    grid_->addWidget(box, grid_->rowCount(), 0, 1, 2, Qt::AlignLeft);
}

void FormView::add_amount(const Field& field) {
    const Amount& amount = field.amount;
    const bool has_zero = field.need == Field::Need::zero_is_none;
    const std::optional<double> shown = amount.shown(value_of(field));
    const bool is_set = shown && !(has_zero && *shown <= 0);
    auto* const spinner = new QDoubleSpinBox;
    spinner->setDecimals(
        is_set && amount.decimals == 0 && *shown != std::round(*shown) ? 2 : amount.decimals);
    spinner->setSingleStep(amount.decimals > 1 ? 0.1 : 1);
    spinner->setRange(std::min(amount.least, is_set ? *shown : amount.least),
                      std::max(amount.most, shown.value_or(0)));
    spinner->setSuffix(amount.unit);
    spinner->setSpecialValueText(amount.least_means);
    spinner->setValue(is_set ? *shown : amount.usual);
    spinner->setFixedWidth(8 * em(this));
    connect(spinner, &QDoubleSpinBox::valueChanged, this,
            [this, &field](double number) { set(field, field.amount.written(number)); });
    if (field.need == Field::Need::required) {
        if (!is_set) record_[field.path] = amount.written(amount.usual);
        return add_row(field, label_for(field, spinner), spinner);
    }
    auto* const box = new QCheckBox{field.label};
    box->setChecked(is_set);
    spinner->setEnabled(is_set);
    connect(box, &QCheckBox::toggled, this, [this, &field, spinner, has_zero](bool is_on) {
        spinner->setEnabled(is_on);
        set(field, is_on ? field.amount.written(spinner->value()) : has_zero ? "0" : "");
    });
    add_row(field, box, spinner);
}

void FormView::add_choice(const Field& field) {
    auto* const box = choice_box(field.label);
    box->setEditable(field.kind == Field::Kind::open_choice);
    box->setInsertPolicy(QComboBox::NoInsert);
    box->setSizeAdjustPolicy(QComboBox::AdjustToMinimumContentsLengthWithIcon);
    box->setMinimumContentsLength(22);
    fill(box, field);
    connect(box, &QComboBox::currentTextChanged, this, [this, &field, box](const QString& text) {
        const int listed = box->isEditable() ? box->findText(text) : box->currentIndex();
        set(field, (listed < 0 ? text.trimmed() : box->itemData(listed).toString()).toStdString());
    });
    boxes_.emplace_back(box, &field);
    add_row(field, label_for(field, box), box);
}

// A value of the file's that is none of the choices becomes one.
void FormView::fill(QComboBox* box, const Field& field) {
    const QSignalBlocker quiet{box};
    Choices choices = field.choices(record_);
    if (field.need == Field::Need::required && !record_.contains(field.path) && !choices.empty())
        record_[field.path] = choices.front().value;
    const std::string value = value_of(field);
    const auto current =
        std::ranges::find_if(
            choices, [&](const Choice& each) { return means_the_same(each.value, value); }) -
        choices.begin();
    if (current == std::ssize(choices)) choices.push_back({value, qt(value)});
    box->clear();
    for (const Choice& choice : choices) box->addItem(choice.label, qt(choice.value));
    box->setCurrentIndex(static_cast<int>(current));
}

void FormView::add_text(const Field& field) {
    auto* const line = new QLineEdit{qt(value_of(field))};
    line->setMinimumWidth(14 * em(this));
    if (field.kind == Field::Kind::secret) line->setEchoMode(QLineEdit::Password);
    connect(line, &QLineEdit::textChanged, this,
            [this, &field](const QString& text) { set(field, text.trimmed().toStdString()); });
    add_row(field, label_for(field, line), line);
}

}  // namespace divvy::manager

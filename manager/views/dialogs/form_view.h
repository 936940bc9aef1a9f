// The widgets for one record of a settings file. A field that is not touched keeps its text.
#pragma once

#include <QGridLayout>

#include "models/forms/form.h"
#include "views/widgets/widgets.h"

namespace divvy::manager {

class FormView : public QWidget {
public:
    FormView(std::vector<Field> fields, Record record);

    const Record& record() const { return record_; }

    Handler on_change;

private:
    void add_flag(const Field& field);
    void add_amount(const Field& field);
    void add_choice(const Field& field);
    void add_text(const Field& field);
    void add_row(const Field& field, QWidget* label, QWidget* editor);
    void fill(QComboBox* box, const Field& field);
    void set(const Field& field, const std::string& value);
    std::string value_of(const Field& field) const;

    std::vector<Field> fields_;
    Record record_;
    Qt::Alignment amounts_side_ = Qt::AlignRight;
    QGridLayout* grid_ = new QGridLayout{this};
    std::vector<std::pair<QComboBox*, const Field*>> boxes_;
};

}  // namespace divvy::manager

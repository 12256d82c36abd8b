#pragma once

#include <QWidget>
#include <memory>
#include <vector>

#include "engine/run/run_plan.h"

class QComboBox;
class QLineEdit;
class QSpinBox;
class QToolButton;

namespace kernelscope {

class Activity;
class DataTable;
class TextLabel;

/// Lists what a run reads, and lets the user say where each tensor's values come from.
class FeedEditor : public QWidget {
    Q_OBJECT
public:
    explicit FeedEditor(Activity& activity);

    /// What was chosen for a name is remembered until `forget`.
    void present(std::vector<Feed> feeds);
    void forget();
    /// As if the user had chosen these.
    void choose(const RunRequest& request);
    /// Sets the seed and every recipe that was chosen, for these feeds or earlier ones.
    void fill(RunRequest& request) const;

signals:
    void changed();
    /// Enter was pressed in the field.
    void submitted();

private:
    const Feed* chosenFeed() const;
    void showTable();
    void showChosen();
    void takeEdit();
    void browse();

    std::shared_ptr<const std::vector<Feed>> m_feeds = std::make_shared<const std::vector<Feed>>();
    decltype(RunRequest::recipes) m_recipes;
    std::size_t m_chosen = 0;

    DataTable* m_table;
    QComboBox* m_kind;
    QLineEdit* m_text;
    QToolButton* m_browse;
    QSpinBox* m_seed;
    TextLabel* m_problem;
};

}  // namespace kernelscope

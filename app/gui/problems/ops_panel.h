#pragma once

#include <memory>

#include "app/gui/base/job.h"
#include "app/gui/workspace/lazy_panel.h"

namespace kernelscope {

class DataTable;

/// Counts the ops by type, outcome, backend and dtype. A row is a search.
class OpsPanel : public LazyPanel {
    Q_OBJECT
public:
    struct Tally;
    explicit OpsPanel(Workspace& workspace);

protected:
    void refresh() override;

private:
    DataTable* m_table;
    Job m_job;
    std::shared_ptr<const std::vector<Tally>> m_tallies;
};

}  // namespace kernelscope

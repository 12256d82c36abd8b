#pragma once

#include <QWidget>

namespace kernelscope {

class FileCommands;

/// What shows while nothing is open. One click on a sample reaches an explanation.
class WelcomePage : public QWidget {
    Q_OBJECT
public:
    explicit WelcomePage(FileCommands& files);

signals:
    void registryRequested();

protected:
    void showEvent(QShowEvent* event) override;

private:
    FileCommands& m_files;
    QLayout* m_recent;
};

}  // namespace kernelscope

#include "detector/cli/check/journals.h"

#include "detector/report/settings.h"

#include <cerrno>

namespace spawnsan::cli {

report::Report readFindings(Inbox &inbox) {
  Delivery delivery = inbox.read();
  std::vector<report::Journal> journals;
  journals.reserve(delivery.processes.size());
  for (Delivery::Process &process : delivery.processes)
    journals.push_back({std::move(process.records), process.mayBeRunning});
  report::Report findings = report::readJournals(journals);
  findings.gaps.insert(findings.gaps.begin(), delivery.losses.begin(), delivery.losses.end());
  return findings;
}

std::string settingsForProcesses(std::string_view inherited) {
  report::Settings settings = report::decodeSettings(inherited);
  settings.addEnvironment();
  settings.copyFiles();
  return report::encodeSettings(settings);
}

Journals::Journals()
    : outer_(channel::Outbox::connect(channel::kFindings)),
      inbox_(channel::kFindings, settingsForProcesses(outer_ ? outer_->settings() : "")) {
  if (!outer_) return;
  own_.emplace(
      [this, writer = outer_->addWriter()](const std::string &record) { outer_->send(writer, record); });
  own_->started(program_invocation_name);
}

Journals::~Journals() {
  if (!outer_) return;
  const Delivery delivery = inbox_.read();
  for (const Delivery::Process &process : delivery.processes) {
    const channel::Outbox::Writer writer = outer_->addWriter();
    for (const std::string &record : process.records) outer_->send(writer, record);
  }
  for (const std::string &loss : delivery.losses) own_->incomplete(loss);
  own_->finished();
}

} // namespace spawnsan::cli

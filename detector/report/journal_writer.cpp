#include "detector/report/journal.h"
#include "detector/report/journal_format.h"

namespace spawnsan::report {

void JournalWriter::started(std::string program) {
  append_(
      encodeRecord({{"event", Event::Started}, {"version", kJournalVersion}, {"text", std::move(program)}}));
}

void JournalWriter::spawned() { append_(encodeRecord({{"event", Event::Spawned}})); }

void JournalWriter::race(std::size_t index, const Race &race) {
  append_(encodeRecord({{"event", Event::Race}, {"index", index}, {"race", race}}));
}

void JournalWriter::count(std::size_t index, std::uint64_t count) {
  append_(encodeRecord({{"event", Event::Count}, {"index", index}, {"count", count}}));
}

void JournalWriter::doubt(const Doubt &doubt) {
  append_(encodeRecord({{"event", Event::Doubt}, {"doubt", doubt}}));
}

void JournalWriter::note(std::string text) {
  append_(encodeRecord({{"event", Event::Note}, {"text", std::move(text)}}));
}

void JournalWriter::incomplete(std::string reason) {
  append_(encodeRecord({{"event", Event::Incomplete}, {"text", std::move(reason)}}));
}

void JournalWriter::rules(const std::vector<std::string> &texts) {
  append_(encodeRecord({{"event", Event::Rules}, {"rules", texts}}));
}

void JournalWriter::spawnSites(const std::vector<SpawnSite> &sites) {
  append_(encodeRecord({{"event", Event::SpawnSites}, {"sites", sites}}));
}

void JournalWriter::finished() { append_(encodeRecord({{"event", Event::Finished}})); }

void JournalWriter::resumed() { append_(encodeRecord({{"event", Event::Resumed}})); }

} // namespace spawnsan::report

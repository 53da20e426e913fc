#include "tests/oracle/strand_dag.h"

#include <utility>

namespace spawnsan::oracle {

void StrandDag::add(const StrandEvent &event) {
  const std::size_t index = before_.size();
  Strand *strand = &strands_[event.strand];
  Past &token = tokens_[event.token];
  switch (event.op) {
  case StrandOp::Fork:
    strand = &(strands_[index] = {strand->whole(), {}});
    break;
  case StrandOp::End:
  case StrandOp::Release:
    token |= strand->given();
    break;
  case StrandOp::Next:
    token |= strand->given();
    strand->own = {};
    break;
  case StrandOp::Join:
  case StrandOp::Sync:
    strand->own |= std::exchange(token, {});
    break;
  case StrandOp::Acquire:
    strand->own |= token;
    break;
  case StrandOp::Pour:
    tokens_[event.into] |= std::exchange(token, {});
    break;
  case StrandOp::Drop:
    token = {};
    break;
  default:
    break;
  }
  if (event.isAccess() || event.op == StrandOp::Fork || event.op == StrandOp::Next) {
    strand->own.all.set(index);
    strand->own.sure.set(index);
  }
  before_.push_back(strand->whole().all);
}

bool StrandDag::isInDoubt(std::size_t strand) const {
  const Past past = strands_.at(strand).whole();
  return past.sure != past.all;
}

bool StrandDag::wouldBeInDoubt(std::size_t strand, std::size_t token) const {
  Past past = strands_.at(strand).whole();
  if (tokens_.contains(token)) past |= tokens_.at(token);
  return past.sure != past.all;
}

} // namespace spawnsan::oracle

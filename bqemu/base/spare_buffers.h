#pragma once

namespace bqemu {

// Each batch needs the same few buffers as the last, so a thread keeps those that it frees rather
// than take the pool's lock. This gives them back, and starts the count of small blocks afresh, so
// that a small job runs however full the pool is.
void LeaveCurrentPool();

}  // namespace bqemu

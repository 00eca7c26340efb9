#pragma once

namespace bqemu {

// Each batch needs the same few buffers as the last, so a thread keeps those that it frees rather
// than take the pool's lock. This gives them back.
void ReleaseSpareBuffers();

}  // namespace bqemu

// What Deputy takes from the sandbox runtime, here and in bubblewrap.ts. These paths are private, so its version is pinned.
//
// Its public SandboxManager holds one network policy for a whole process, takes over its signals and leaves a
// bridge running if it is killed. Its parts are used directly, so each command has its own policy.
export { matchesDomainPatternWithPort } from '@anthropic-ai/sandbox-runtime/dist/sandbox/domain-pattern.js';
export { getApplySeccompBinaryPathAsync } from '@anthropic-ai/sandbox-runtime/dist/sandbox/generate-seccomp-filter.js';
export { createHttpProxyServer } from '@anthropic-ai/sandbox-runtime/dist/sandbox/http-proxy.js';
export { getJavaProxyAgentJarPathAsync } from '@anthropic-ai/sandbox-runtime/dist/sandbox/java-proxy-agent.js';
export { wrapCommandWithSandboxMacOS } from '@anthropic-ai/sandbox-runtime/dist/sandbox/macos-sandbox-utils.js';
export {
  canonicalizeHost,
  resolveParentProxy,
} from '@anthropic-ai/sandbox-runtime/dist/sandbox/parent-proxy.js';
export { createResolvedAddressGuard } from '@anthropic-ai/sandbox-runtime/dist/sandbox/resolved-address-guard.js';
export { quote } from '@anthropic-ai/sandbox-runtime/dist/utils/shell-quote.js';

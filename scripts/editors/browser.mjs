import { chromium } from 'playwright-core';

/** A headless browser that can reach nothing but loopback. */
export function launchBrowser(executablePath) {
  return chromium.launch({
    executablePath,
    args: ['--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1', '--disable-gpu', '--disable-quic'],
  });
}

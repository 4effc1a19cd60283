import * as z from 'zod';
import { LIMITS } from '../../../contract/limits';
import { isPublicAddress, parseWebAddress } from '../web/address-guard';
import { fetchPage } from '../web/page';
import { declined, foreignOutput } from './external';
import { defineTool } from './tool';

export const webFetch = defineTool({
  name: 'web_fetch',
  toolClass: 'web',
  description: 'Fetches a web page as readable text. The user may have to approve the address.',
  input: z.object({ url: z.string().trim().min(1).max(4096) }),
  action: ({ url }) => `Fetching ${url}`,
  async run(input, { assignment, host, did }) {
    const allows = (address: string): boolean => assignment.allowPrivateAddresses || isPublicAddress(address);
    const approve = (url: URL): Promise<boolean> => host.approve({ kind: 'url', subject: url.href });
    const url = parseWebAddress(input.url, allows);
    if (!(await approve(url))) return declined(`Fetching ${url.href}`);
    const page = await fetchPage(url, { allows, approve, signal: host.signal });
    did.fetched.add(page.url);
    const note = page.cut ? `\n[Only the first ${LIMITS.webPageBytes} bytes were fetched.]` : '';
    return foreignOutput(page.url, page.text) + note;
  },
});

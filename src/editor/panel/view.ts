import { randomUUID } from 'node:crypto';
import * as vscode from 'vscode';
import type { Page } from '../../panel/protocol/actions';
import { PanelSession } from '../../panel/session';
import type { PanelParts } from '../../panel/session';

export const VIEW_ID = 'deputy.tasks';

function pageHtml(webview: vscode.Webview, assets: vscode.Uri): string {
  const nonce = randomUUID();
  const asset = (name: string): string => webview.asWebviewUri(vscode.Uri.joinPath(assets, name)).toString();
  const policy = [
    "default-src 'none'",
    `script-src 'nonce-${nonce}'`,
    `style-src ${webview.cspSource}`,
    `font-src ${webview.cspSource}`,
    "base-uri 'none'",
    "form-action 'none'",
  ];
  return `<!doctype html>
<html lang="en">
  <head>
    <meta charset="utf-8">
    <meta http-equiv="Content-Security-Policy" content="${policy.join('; ')}">
    <meta name="viewport" content="width=device-width, initial-scale=1">
    <title>Deputy</title>
    <link rel="stylesheet" href="${asset('codicon.css')}">
    <link rel="stylesheet" href="${asset('main.css')}">
  </head>
  <body><script nonce="${nonce}" src="${asset('main.js')}"></script></body>
</html>`;
}

/** The side panel. */
export class PanelView implements vscode.WebviewViewProvider {
  private view?: vscode.WebviewView;
  private session?: PanelSession;
  private badge?: vscode.ViewBadge;
  /** Asked for before the page could hear it. */
  private wanted?: { folder?: string; page: Page };

  constructor(
    private readonly assets: vscode.Uri,
    private readonly parts: PanelParts,
  ) {}

  get visible(): boolean {
    return this.view?.visible ?? false;
  }

  resolveWebviewView(view: vscode.WebviewView): void {
    const { webview } = view;
    const session = new PanelSession(this.parts, (message) => void webview.postMessage(message));
    this.view = view;
    view.badge = this.badge;
    webview.options = { enableScripts: true, enableForms: true, localResourceRoots: [this.assets] };
    webview.onDidReceiveMessage(async (message: unknown) => {
      await session.receive(message);
      if (this.view !== view) return;
      this.session = session;
      await this.showWanted();
    });
    view.onDidDispose(() => {
      session.dispose();
      if (this.view === view) this.view = this.session = undefined;
    });
    webview.html = pageHtml(webview, this.assets);
  }

  setBadge(badge: vscode.ViewBadge): void {
    this.badge = badge;
    if (this.view) this.view.badge = badge;
  }

  async reveal({ preserveFocus = false } = {}): Promise<void> {
    if (this.view) this.view.show(preserveFocus);
    else await vscode.commands.executeCommand(`${VIEW_ID}.focus`, { preserveFocus });
  }

  async show(folder: string | undefined, page: Page, options?: { preserveFocus: boolean }): Promise<void> {
    this.wanted = { folder, page };
    await this.reveal(options);
    await this.showWanted();
  }

  private async showWanted(): Promise<void> {
    const { session, wanted } = this;
    if (!session || !wanted) return;
    this.wanted = undefined;
    await session.show(wanted.folder, wanted.page);
  }
}

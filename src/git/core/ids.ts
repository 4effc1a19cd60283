declare const brand: unique symbol;
type Branded<Name> = string & { readonly [brand]: Name };

/** Relative to the repository's root, with forward slashes, no `..` and nothing inside `.git`. */
export type RepoPath = Branded<'RepoPath'>;
export type TreeId = Branded<'TreeId'>;
export type CommitId = Branded<'CommitId'>;

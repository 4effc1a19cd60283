import { DeputyError, codeOf, messageOf } from '../contract/errors';

export function storageError(error: unknown, file: string): DeputyError {
  if (error instanceof DeputyError) return error;
  const full = ['ENOSPC', 'EDQUOT', 'EFBIG'].includes(codeOf(error) ?? '');
  return new DeputyError(
    'storage',
    full
      ? `The disk that holds ${file} is full. Nothing recorded earlier is lost. Free some space and try again.`
      : `Deputy could not use ${file}: ${messageOf(error)}`,
  );
}

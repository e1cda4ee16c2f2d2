/** The *directive* is the string that makes a function a kernel, when it is the function's first statement. */
export const DIRECTIVE = 'use kernel';

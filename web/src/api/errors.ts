/** One entry of the server's `{errors: [...]}`. */
export interface Problem {
  message: string;
  hint?: string | null;
  workflow?: { file: string; line?: number | null; step?: string | null } | null;
  data?: { file: string; line?: number | null } | null;
}

/** Every request that fails throws this. The status is 0 if the server did not answer. */
export class ApiError extends Error {
  constructor(
    readonly status: number,
    readonly errors: Problem[],
  ) {
    super(errors[0]?.message);
  }

  static of(status: number, body: unknown): ApiError {
    if (status === 0) {
      return new ApiError(0, [{ message: "The server does not answer.", hint: "Check that it is still running." }]);
    }
    return new ApiError(status, hasErrors(body) ? body.errors : [{ message: `The server answered with ${status}.` }]);
  }
}

function hasErrors(body: unknown): body is { errors: Problem[] } {
  return typeof body === "object" && body !== null && "errors" in body && Array.isArray(body.errors);
}

export function problemsOf(error: unknown): Problem[] {
  if (!error) return [];
  if (Array.isArray(error)) return error;
  if (hasErrors(error)) return error.errors;
  return [{ message: error instanceof Error ? error.message : String(error) }];
}

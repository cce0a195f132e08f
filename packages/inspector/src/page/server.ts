/** Asks the server that the page came from. Throws an error that says what went wrong. */
export async function ask(route: string, body?: object): Promise<Response> {
  const request = body && { method: 'POST', body: JSON.stringify(body) };
  // Under the page's own policy, Firefox and Safari would leave the origin out of a POST.
  const response = await fetch(route, { ...request, referrerPolicy: 'same-origin' }).catch(() => {
    throw new Error('ibkit view has stopped');
  });
  if (!response.ok) throw new Error(await response.text());
  return response;
}

import type { Draft, Viewer } from '../wire.ts';
import { call, openSession, submit } from './api.ts';

const ES256 = -7;

const base64 = (bytes: ArrayBuffer): string => btoa(String.fromCharCode(...new Uint8Array(bytes)));

export function bytesOf(base64url: string): Uint8Array<ArrayBuffer> {
  return Uint8Array.from(atob(base64url.replaceAll('-', '+').replaceAll('_', '/')), (mark) => mark.charCodeAt(0));
}

/** For privacy, browsers do not say why. */
function declined(error: Error): never {
  throw error.name === 'NotAllowedError' ? new Error('The passkey was not used. Nothing was signed.') : error;
}

/** The assertion is in the form that the gate checks. */
async function assert(challenge: string, credential?: string): Promise<{ credential: string; assertion: string }> {
  const publicKey: PublicKeyCredentialRequestOptions = {
    challenge: bytesOf(challenge),
    userVerification: 'required',
    allowCredentials: credential ? [{ type: 'public-key', id: bytesOf(credential) }] : [],
  };
  const { id, response } = (await navigator.credentials.get({ publicKey }).catch(declined)) as PublicKeyCredential;
  const { authenticatorData, clientDataJSON, signature } = response as AuthenticatorAssertionResponse;
  return { credential: id, assertion: [authenticatorData, clientDataJSON, signature].map(base64).join('.') };
}

export async function signIn(): Promise<void> {
  const { challenge } = await call<{ challenge: string }>('challenges', {});
  await openSession('sessions/passkey', { challenge, ...(await assert(challenge)) });
}

/** One passkey serves for all of the invitations. `name` is what the device lists it under. */
export async function enrol(invitations: readonly string[], name: string): Promise<void> {
  const random = (): BufferSource => crypto.getRandomValues(new Uint8Array(32));
  const publicKey: PublicKeyCredentialCreationOptions = {
    // No attestation is asked for, so nothing signs this challenge. The invitation is the authority.
    challenge: random(),
    rp: { name: 'AuthGuard-R' },
    user: { id: random(), name, displayName: name },
    pubKeyCredParams: [{ type: 'public-key', alg: ES256 }],
    authenticatorSelection: { residentKey: 'required', userVerification: 'required' },
  };
  const { id, response } = (await navigator.credentials.create({ publicKey }).catch(declined)) as PublicKeyCredential;
  const spki = (response as AuthenticatorAttestationResponse).getPublicKey();
  for (const invitation of invitations)
    await openSession('passkeys', { invitation, credential: id, spki: spki ? base64(spki) : '' });
}

/** Signs a statement with the viewer's passkey and hands it to the gate. */
export async function sign(passkey: NonNullable<Viewer['passkey']>, kind: string, body: object): Promise<string> {
  const { payload, payloadType, challenge } = await call<Draft>('drafts', { kind, body });
  const { assertion } = await assert(challenge, passkey.credential);
  const signatures = [{ keyid: passkey.key, sig: btoa(assertion) }];
  return submit('statements', JSON.stringify({ payload, payloadType, signatures }));
}

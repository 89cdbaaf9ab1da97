/** Turns `scheme://user@a:1,b:2/path` into one URL for each host. */
export function splitHosts(url: string): string[] {
  const [, head, hosts = '', tail] = /^([^/]*\/\/(?:[^/]*@)?)([^/?#]*)(.*)$/s.exec(url) ?? [];
  return hosts.split(',').map((host) => `${head}${host.trim()}${tail}`);
}

export interface Address {
  host: string;
  port: number;
}

export function addressesOf(url: string, defaultPort: number): Address[] {
  return splitHosts(url).map((one) => {
    const { hostname, port } = new URL(one);
    return { host: hostname.replace(/^\[|\]$/g, ''), port: Number(port || defaultPort) };
  });
}

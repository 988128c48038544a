"use client";
/** An image that needs the sign-in. An `img` cannot send the origin secret, so where that is needed the page fetches the file. */
import Image from "next/image";
import { type ReactNode, useContext, useEffect, useRef, useState } from "react";
import { NeedsOriginSecret } from "../browser/account.tsx";

/** An image is fetched once it is this close to the screen. */
const NEAR = "1000px";

interface Props {
  src: string;
  alt: string;
  width: number;
  height: number;
  className: string;
}

function FetchedImage({ src, alt, ...rest }: Props): ReactNode {
  const element = useRef<HTMLImageElement>(null);
  const [address, setAddress] = useState<string>();
  useEffect(() => {
    const leaving = new AbortController();
    async function load(): Promise<void> {
      const response = await fetch(src, { signal: leaving.signal });
      if (!response.ok) throw new Error("The server refused an image.");
      const made = URL.createObjectURL(await response.blob());
      leaving.signal.addEventListener("abort", () => URL.revokeObjectURL(made));
      setAddress(made);
    }
    const observer = new IntersectionObserver(
      (entries) => {
        if (!entries.some(({ isIntersecting }) => isIntersecting)) return;
        observer.disconnect();
        // An address that holds no image makes the browser show its sign for a broken one.
        load().catch(() => leaving.signal.aborted || setAddress(src));
      },
      { rootMargin: NEAR },
    );
    if (element.current) observer.observe(element.current);
    return () => {
      observer.disconnect();
      leaving.abort();
    };
  }, [src]);
  return <img ref={element} src={address} alt={alt} style={address ? undefined : { color: "transparent" }} {...rest} />;
}

export function PrivateImage(props: Props): ReactNode {
  return useContext(NeedsOriginSecret) ? <FetchedImage key={props.src} {...props} /> : <Image unoptimized {...props} />;
}

"""A daemon for paced.c, which grants $SHARE percent of the time."""

import asyncio
import os


async def serve(reader, writer):
    loop = asyncio.get_running_loop()
    paid_until = loop.time()
    while data := await reader.read(4):
        took = int.from_bytes(data, "little") / 1e6
        paid_until = max(paid_until, loop.time() - 0.05) + took * 100 / float(os.environ["SHARE"])
        await asyncio.sleep(paid_until - loop.time())
        writer.write(b"!")


async def main():
    server = await asyncio.start_unix_server(serve, os.environ["SOCKET"])
    print("ready", flush=True)
    await server.serve_forever()


asyncio.run(main())

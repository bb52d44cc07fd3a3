import type { Buffers, Size } from '../core/types.ts';
import type { DrawPlan } from './backend.ts';
import { BYTES_PER_PIXEL, paddedRowPixels, unpackRows } from './readback.ts';
import { type Resources, withErrorScopes, withResources } from './webgpu-support.ts';

/** The two rgba32float attachments, with depth. */
export class FloatTargets {
  private readonly color: GPUTexture;
  private readonly position: GPUTexture;
  private readonly depth: GPUTexture;

  constructor(resources: Resources, { width, height }: Size) {
    this.color = resources.target('colour and id', [width, height], 'rgba32float');
    this.position = resources.target('position and depth', [width, height], 'rgba32float');
    this.depth = resources.target('depth', [width, height], 'depth32float');
  }

  beginPass(
    encoder: GPUCommandEncoder,
    timestampWrites?: GPURenderPassTimestampWrites,
  ): GPURenderPassEncoder {
    return encoder.beginRenderPass({
      colorAttachments: [
        {
          view: this.color.createView(),
          clearValue: [0, 0, 0, 0],
          loadOp: 'clear',
          storeOp: 'store',
        },
        {
          view: this.position.createView(),
          clearValue: [0, 0, 0, 1],
          loadOp: 'clear',
          storeOp: 'store',
        },
      ],
      depthStencilAttachment: {
        view: this.depth.createView(),
        depthClearValue: 1,
        depthLoadOp: 'clear',
        depthStoreOp: 'discard',
      },
      timestampWrites,
    });
  }

  /** What has been submitted so far. */
  read(device: GPUDevice, plan: DrawPlan): Promise<Buffers> {
    const { width, height } = this.color;
    const rowPixels = paddedRowPixels(width);
    const bytesPerRow = rowPixels * BYTES_PER_PIXEL;
    return withResources(device, async (resources) => {
      const [color, position] = await withErrorScopes(device, () => {
        const encoder = device.createCommandEncoder({ label: 'readback' });
        const copy = (texture: GPUTexture): GPUBuffer => {
          const buffer = resources.buffer(
            'readback',
            bytesPerRow * height,
            GPUBufferUsage.MAP_READ,
          );
          encoder.copyTextureToBuffer({ texture }, { buffer, bytesPerRow }, [width, height]);
          return buffer;
        };
        const copies = [copy(this.color), copy(this.position)] as const;
        device.queue.submit([encoder.finish()]);
        return copies;
      });
      await Promise.all([color.mapAsync(GPUMapMode.READ), position.mapAsync(GPUMapMode.READ)]);
      const rows = {
        color: new Float32Array(color.getMappedRange()),
        position: new Float32Array(position.getMappedRange()),
      };
      return unpackRows({ ...rows, rowPixels, bottomFirst: false }, plan);
    });
  }
}

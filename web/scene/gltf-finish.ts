// The base-colour texture and the alpha mode of a glTF primitive, for the core.

import { type Accessor, type Primitive, type Texture, TextureInfo } from '@gltf-transform/core';
import type { PBRSpecularGlossiness, Transform } from '@gltf-transform/extensions';
import type { Model } from '../core/core.ts';
import type { GltfFile } from './gltf-io.ts';
import { imageOrReason } from './images.ts';

const { MagFilter, MinFilter, WrapMode } = TextureInfo;

const MIN_FILTERS = new Map([
  [MinFilter.NEAREST, ['nearest', 'none']],
  [MinFilter.LINEAR, ['linear', 'none']],
  [MinFilter.NEAREST_MIPMAP_NEAREST, ['nearest', 'nearest']],
  [MinFilter.LINEAR_MIPMAP_NEAREST, ['linear', 'nearest']],
  [MinFilter.NEAREST_MIPMAP_LINEAR, ['nearest', 'linear']],
]);

const WRAPS = new Map([
  [WrapMode.CLAMP_TO_EDGE, 'clamp-to-edge'],
  [WrapMode.MIRRORED_REPEAT, 'mirror-repeat'],
]);

/** A filter that the file leaves open is linear. */
function samplerOf(info: TextureInfo): object {
  const [minFilter, mipFilter] = MIN_FILTERS.get(info.getMinFilter() ?? undefined) ?? [
    'linear',
    'linear',
  ];
  return {
    magFilter: info.getMagFilter() === MagFilter.NEAREST ? 'nearest' : 'linear',
    minFilter,
    mipFilter,
    wrapU: WRAPS.get(info.getWrapS()) ?? 'repeat',
    wrapV: WRAPS.get(info.getWrapT()) ?? 'repeat',
    anisotropy: 1,
  };
}

export interface GltfFinish {
  coordinates: Accessor | null;
  texture?: object;
  blend: 'none' | 'alpha';
  opacity: number;
  alphaCutoff: number;
}

/** Each image is decoded once, when a primitive first needs it. */
export class GltfFinishes {
  private readonly indices = new Map<Texture, number | undefined>();

  constructor(
    private readonly file: GltfFile,
    private readonly model: Model,
  ) {}

  of(primitive: Primitive): GltfFinish {
    const material = primitive.getMaterial();
    const glossy = material?.getExtension<PBRSpecularGlossiness>(
      'KHR_materials_pbrSpecularGlossiness',
    );
    const texture = glossy ? glossy.getDiffuseTexture() : material?.getBaseColorTexture();
    const info = glossy ? glossy.getDiffuseTextureInfo() : material?.getBaseColorTextureInfo();
    const transform = info?.getExtension<Transform>('KHR_texture_transform');
    const image = texture ? this.indexOf(texture) : undefined;
    const mode = material?.getAlphaMode() ?? 'OPAQUE';
    if (mode !== 'OPAQUE' && primitive.getAttribute('COLOR_0')?.getElementSize() === 4)
      this.model.note('The alpha of vertex colours is left out.');
    if (mode === 'BLEND')
      this.model.note("Blended surfaces are drawn in the file's order, and are not sorted.");
    const alpha = (glossy?.getDiffuseFactor() ?? material?.getBaseColorFactor())?.[3] ?? 1;
    return {
      coordinates: primitive.getAttribute(
        `TEXCOORD_${transform?.getTexCoord() ?? info?.getTexCoord() ?? 0}`,
      ),
      texture:
        info && image !== undefined
          ? {
              image,
              ...samplerOf(info),
              scale: transform?.getScale() ?? [1, 1],
              rotation: transform?.getRotation() ?? 0,
              offset: transform?.getOffset() ?? [0, 0],
            }
          : undefined,
      blend: mode === 'BLEND' ? 'alpha' : 'none',
      opacity: mode === 'OPAQUE' ? 1 : alpha,
      alphaCutoff: mode === 'MASK' ? (material?.getAlphaCutoff() ?? 0) : 0,
    };
  }

  private indexOf(texture: Texture): number | undefined {
    if (this.indices.has(texture)) return this.indices.get(texture);
    const image = imageOrReason(() => this.file.bytesOf(texture));
    if (typeof image === 'string') {
      const number = this.file.document.getRoot().listTextures().indexOf(texture);
      const name = texture.getURI() || texture.getName() || `images[${number}]`;
      this.model.note(`The texture "${name}" is left out: ${image}.`);
    }
    this.indices.set(texture, typeof image === 'string' ? undefined : this.model.addImage(image));
    return this.indices.get(texture);
  }
}
